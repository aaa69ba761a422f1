// BLAS on the emulated device, straight from the definitions.

#include "blas/blas.h"

#include <aira/component.h>

#include <complex>
#include <cstring>
#include <vector>

namespace {

template <class T>
T scalarOf(const blas_scalar& scalar) {
    T value;
    std::memcpy(static_cast<void*>(&value), &scalar, sizeof value);
    return value;
}

/// A matrix, or its transpose or adjoint.
template <class T>
struct View {
    const T* data;
    long stride;
    char operation;

    T operator()(long row, long column) const {
        const T value = operation == 'N' ? data[row + column * stride] : data[column + row * stride];
        if constexpr (!std::is_floating_point_v<T>)
            return operation == 'C' ? std::conj(value) : value;
        return value;
    }
};

template <class T>
void update(const blas_call& call, T& result, T product) {
    const T beta = scalarOf<T>(call.beta);
    result = scalarOf<T>(call.alpha) * product + (beta == T() ? T() : beta * result);
}

/// C = alpha A B + beta C, in the triangle `uplo` if there is one.
template <class T>
void multiply(const blas_call& call, View<T> a, View<T> b, T* c) {
    std::vector<T> left(call.m * call.k);
    for (long l = 0; l < call.k; ++l)
        for (long i = 0; i < call.m; ++i)
            left[i + l * call.m] = a(i, l);
    std::vector<T> sums;
    for (long j = 0; j < call.n; ++j) {
        const long first = call.uplo == 'L' ? j : 0;
        const long end = call.uplo == 'U' ? j + 1 : call.m;
        sums.assign(call.m, T());
        for (long l = 0; l < call.k; ++l) {
            const T factor = b(l, j);
            for (long i = first; i < end; ++i)
                sums[i] += left[i + l * call.m] * factor;
        }
        for (long i = first; i < end; ++i)
            update(call, c[i + j * call.ldc], sums[i]);
    }
}

template <class T>
void gemm(const blas_call& call, const T* a, const T* b, T* c) {
    multiply<T>(call, {a, call.lda, call.transa}, {b, call.ldb, call.transb}, c);
}

template <class T>
void syrk(const blas_call& call, const T* a, const T* /*unused*/, T* c) {
    multiply<T>(call, {a, call.lda, call.transa}, {a, call.lda, call.transa == 'N' ? 'T' : 'N'}, c);
}

/// On the right, each row of B is solved against the transpose.
template <class T>
void trsm(const blas_call& call, const T* a, const T* /*unused*/, T* b) {
    const bool left = call.side == 'L';
    const View<T> view{a, call.lda, call.transa};
    const auto coefficient = [&](long i, long l) { return left ? view(i, l) : view(l, i); };
    const bool forwards = ((call.uplo == 'L') == (call.transa == 'N')) == left;
    const auto ordered = [&](long step) { return forwards ? step : call.k - 1 - step; };
    for (long system = 0; system < (left ? call.n : call.m); ++system) {
        const auto x = [&](long i) -> T& { return left ? b[i + system * call.ldc] : b[system + i * call.ldc]; };
        for (long step = 0; step < call.k; ++step) {
            const long i = ordered(step);
            T value = scalarOf<T>(call.alpha) * x(i);
            for (long earlier = 0; earlier < step; ++earlier)
                value -= coefficient(i, ordered(earlier)) * x(ordered(earlier));
            x(i) = call.diag == 'U' ? value : value / coefficient(i, i);
        }
    }
}

template <class T>
void gemv(const blas_call& call, const T* a, const T* x, T* y) {
    const View<T> view{a, call.lda, call.transa};
    const long rows = call.transa == 'N' ? call.m : call.n;
    const long columns = call.transa == 'N' ? call.n : call.m;
    const auto place = [](long i, long count, long step) { return step > 0 ? i * step : (i + 1 - count) * step; };
    for (long i = 0; i < rows; ++i) {
        T sum{};
        for (long j = 0; j < columns; ++j)
            sum += view(i, j) * x[place(j, columns, call.ldb)];
        update(call, y[place(i, rows, call.ldc)], sum);
    }
}

template <class T, void (*Routine)(const blas_call&, const T*, const T*, T*)>
int run(const void* arguments, const aira_context* context) {
    Routine(*static_cast<const blas_call*>(arguments), static_cast<const T*>(context->data[0]),
            static_cast<const T*>(context->data[1]), static_cast<T*>(context->data[2]));
    return 0;
}

} // namespace

#define AIRA_ROUTINE(routine)                                                                                          \
    AIRA_VARIANT(s##routine, emu, AIRA_EMU, (run<float, routine>));                                                    \
    AIRA_VARIANT(d##routine, emu, AIRA_EMU, (run<double, routine>));                                                   \
    AIRA_VARIANT(c##routine, emu, AIRA_EMU, (run<std::complex<float>, routine>));                                      \
    AIRA_VARIANT(z##routine, emu, AIRA_EMU, (run<std::complex<double>, routine>))

AIRA_ROUTINE(gemm);
AIRA_ROUTINE(syrk);
AIRA_ROUTINE(trsm);
AIRA_ROUTINE(gemv);
