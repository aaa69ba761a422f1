// BLAS through cuBLAS. Its functions differ from type to type only in what their pointers point to.

#include "blas/blas.h"
#include "cuda_library.hpp"

#include <aira/component.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace {

using In = const void*;

struct Routines {
    int (*gemm)(void*, int, int, int, int, int, In, In, int, In, int, In, void*, int);
    int (*syrk)(void*, int, int, int, int, In, In, int, In, void*, int);
    int (*trsm)(void*, int, int, int, int, int, int, In, In, int, void*, int);
    int (*gemv)(void*, int, int, int, In, In, int, In, int, In, void*, int);
};

constexpr std::string_view kTypes = "sdcz";
std::array<Routines, kTypes.size()> routines;
void* handle = nullptr;

int start(const aira_context* context) {
    aira::intercept::CudaLibrary library;
    int (*create)(void**) = nullptr;
    int (*setStream)(void*, void*) = nullptr;
    bool found = library.load("libcublas", {13, 12, 11}) && library.find(create, "cublasCreate_v2") &&
                 library.find(setStream, "cublasSetStream_v2");
    for (std::size_t type = 0; type < routines.size() && found; ++type) {
        const std::string prefix = std::string("cublas") + "SDCZ"[type];
        Routines& own = routines.at(type);
        found = library.find(own.gemm, prefix + "gemm_v2") && library.find(own.syrk, prefix + "syrk_v2") &&
                library.find(own.trsm, prefix + "trsm_v2") && library.find(own.gemv, prefix + "gemv_v2");
    }
    return found && create(&handle) == 0 && setStream(handle, context->stream) == 0 ? 0 : 1;
}

/// A GPU loads a complex number in one piece, which C and Fortran need not have aligned for.
int isAligned(const void* arguments) {
    const auto& call = *static_cast<const blas_call*>(arguments);
    const auto bits = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    return (bits(call.a) | bits(call.b) | bits(call.c)) % blas_element(call.type) == 0 ? 1 : 0;
}

/// cuBLAS numbers its options in this order.
int option(char letter, std::string_view letters) {
    return static_cast<int>(letters.find(letter));
}

int gemm(const blas_call& c, const Routines& own, void* const* data) {
    return own.gemm(handle, option(c.transa, "NTC"), option(c.transb, "NTC"), c.m, c.n, c.k, &c.alpha, data[0], c.lda,
                    data[1], c.ldb, &c.beta, data[2], c.ldc);
}

int syrk(const blas_call& c, const Routines& own, void* const* data) {
    return own.syrk(handle, option(c.uplo, "LU"), option(c.transa, "NT"), c.n, c.k, &c.alpha, data[0], c.lda, &c.beta,
                    data[2], c.ldc);
}

int trsm(const blas_call& c, const Routines& own, void* const* data) {
    return own.trsm(handle, option(c.side, "LR"), option(c.uplo, "LU"), option(c.transa, "NTC"), option(c.diag, "NU"),
                    c.m, c.n, &c.alpha, data[0], c.lda, data[2], c.ldc);
}

int gemv(const blas_call& c, const Routines& own, void* const* data) {
    return own.gemv(handle, option(c.transa, "NTC"), c.m, c.n, &c.alpha, data[0], c.lda, data[1], c.ldb, &c.beta,
                    data[2], c.ldc);
}

template <int (*Routine)(const blas_call&, const Routines&, void* const*)>
int run(const void* arguments, const aira_context* context) {
    const auto& call = *static_cast<const blas_call*>(arguments);
    return Routine(call, routines.at(kTypes.find(call.type)), context->data);
}

constexpr double kStartSeconds = 0.15;

} // namespace

#define AIRA_ROUTINE(routine, rate)                                                                                    \
    AIRA_VARIANT(s##routine, cublas, AIRA_GPU, run<routine>, isAligned, rate, start, kStartSeconds);                   \
    AIRA_VARIANT(d##routine, cublas, AIRA_GPU, run<routine>, isAligned, rate, start, kStartSeconds);                   \
    AIRA_VARIANT(c##routine, cublas, AIRA_GPU, run<routine>, isAligned, rate, start, kStartSeconds);                   \
    AIRA_VARIANT(z##routine, cublas, AIRA_GPU, run<routine>, isAligned, rate, start, kStartSeconds)

AIRA_ROUTINE(gemm, 20e12);
AIRA_ROUTINE(syrk, 20e12);
AIRA_ROUTINE(trsm, 5e12);
AIRA_ROUTINE(gemv, 0.3e12);
