// Fourier transforms through cuFFT.
//
// A transform to real numbers needs care. FFTW ignores the parts of its input that break the symmetry, and programs
// count on that; in cuFFT they make the result undefined. So it is done in FFTW's own steps: complex transforms along
// the slow axes, then dropping the imaginary part of each row's ends, then the rows.

#include "cuda_library.hpp"
#include "fftw/fftw.h"

#include <aira/component.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <list>
#include <optional>

namespace {

struct Functions {
    int (*planMany)(int*, int, int*, int*, int, int, int*, int, int, int, int);
    int (*setStream)(int, void*);
    int (*destroy)(int);
    int (*execute)(int, void*, void*, int);
    int (*fillColumn)(void*, std::size_t, unsigned, std::size_t, std::size_t, void*);
} cuda;

struct Shape {
    int type = 0;
    int rank = 0;
    int count = 0;
    std::array<int, 3> n{};
    std::array<int, 5> in{}; ///< The embedding, the stride and the distance.
    std::array<int, 5> out{};

    bool operator==(const Shape&) const = default;
};

int start(const aira_context* /*context*/) {
    aira::intercept::CudaLibrary fft;
    aira::intercept::CudaLibrary driver;
    const bool found = fft.load("libcufft", {12, 11, 10}) && fft.find(cuda.planMany, "cufftPlanMany") &&
                       fft.find(cuda.setStream, "cufftSetStream") && fft.find(cuda.destroy, "cufftDestroy") &&
                       fft.find(cuda.execute, "cufftXtExec") && driver.load("libcuda", {1}) &&
                       driver.find(cuda.fillColumn, "cuMemsetD2D32Async");
    return found ? 0 : 1;
}

/// Plans hold device memory, so only the last few are kept. Variants for a device run one at a time.
std::optional<int> planFor(Shape shape, void* stream) {
    constexpr std::size_t kKept = 8;
    static auto& plans = *new std::list<std::pair<Shape, int>>;
    if (const auto known = std::ranges::find(plans, shape, &std::pair<Shape, int>::first); known != plans.end()) {
        plans.splice(plans.begin(), plans, known);
        return known->second;
    }
    if (plans.size() == kKept) {
        cuda.destroy(plans.back().second);
        plans.pop_back();
    }
    int plan = 0;
    const int first = 3 - shape.rank;
    if (cuda.planMany(&plan, shape.rank, &shape.n.at(first), &shape.in.at(first), shape.in[3], shape.in[4],
                      &shape.out.at(first), shape.out[3], shape.out[4], shape.type, shape.count) != 0 ||
        cuda.setStream(plan, stream) != 0)
        return std::nullopt;
    return plans.emplace_front(shape, plan).second;
}

int typeOf(int kind, int precision) {
    constexpr std::array kSingle{0x29, 0x2a, 0x2c}; // by fft_kind
    return kSingle.at(kind) + (precision == sizeof(double) ? 0x40 : 0);
}

std::array<int, 5> layoutOf(const fft_array& array) {
    return {array.embed[0], array.embed[1], array.embed[2], array.stride, array.distance};
}

int toReal(const fft_call& call, const aira_context& context) {
    const int half = call.in.lengths[2];
    const int rows = call.n[0] * call.n[1];
    const int inRow = call.rank == 1 && call.count > 1 ? call.in.distance : half;
    const int outRow = call.rank == 1 && call.count > 1 ? call.out.distance : call.out.embed[2];
    const std::array slow{1, call.n[0], call.n[1], half, 1};
    const auto across =
        rows > 1
            ? planFor({typeOf(FFT_COMPLEX, call.precision), call.rank - 1, half, {1, call.n[0], call.n[1]}, slow, slow},
                      context.stream)
            : 0;
    const auto along = planFor({typeOf(FFT_TO_REAL, call.precision),
                                1,
                                rows * call.count,
                                {1, 1, call.n[2]},
                                {1, 1, half, 1, inRow},
                                {1, 1, call.n[2], 1, outRow}},
                               context.stream);
    if (!across || !along)
        return 1;

    auto* in = static_cast<char*>(context.data[0]);
    const std::size_t element = call.in.element;
    int failed = 0;
    for (int number = 0; number < call.count && rows > 1; ++number) {
        char* one = in + element * call.in.distance * number;
        failed |= cuda.execute(*across, one, one, call.sign);
    }
    for (const int end : {0, call.n[2] % 2 == 0 ? half - 1 : 0})
        failed |= cuda.fillColumn(in + element * end + call.precision, element * inRow, 0, call.precision / 4,
                                  static_cast<std::size_t>(rows) * call.count, context.stream);
    return failed | cuda.execute(*along, in, context.data[1], call.sign);
}

int run(const void* arguments, const aira_context* context) {
    const auto& call = *static_cast<const fft_call*>(arguments);
    if (call.kind == FFT_TO_REAL)
        return toReal(call, *context);
    const auto plan = planFor({typeOf(call.kind, call.precision), call.rank, call.count, std::to_array(call.n),
                               layoutOf(call.in), layoutOf(call.out)},
                              context->stream);
    return plan ? cuda.execute(*plan, context->data[0], context->data[1], call.sign) : 1;
}

/// cuFFT wants real arrays aligned as complex ones, and counts elements in an `int`.
int suits(const void* arguments) {
    const auto& call = *static_cast<const fft_call*>(arguments);
    const auto bits = reinterpret_cast<std::uintptr_t>(call.in.data) | reinterpret_cast<std::uintptr_t>(call.out.data);
    const auto isSmall = [&](const fft_array& array) {
        return fft_span(&array) + static_cast<std::size_t>(array.distance) * (call.count - 1) <= INT32_MAX;
    };
    const auto hasEvenRows = [&](const fft_array& array) {
        const long whole = static_cast<long>(array.lengths[0]) * array.lengths[1] * array.embed[2];
        return array.stride == 1 && array.embed[1] == array.lengths[1] &&
               (call.count == 1 || call.rank == 1 || array.distance == whole);
    };
    const bool laidOut = call.kind != FFT_TO_REAL || (hasEvenRows(call.in) && hasEvenRows(call.out) && call.n[2] > 1 &&
                                                      call.in.embed[2] == call.in.lengths[2]);
    return bits % (2UL * call.precision) == 0 && isSmall(call.in) && isSmall(call.out) && laidOut ? 1 : 0;
}

constexpr double kRate = 2e12;
constexpr double kStartSeconds = 0.1;

} // namespace

AIRA_VARIANT(fftw, cufft, AIRA_GPU, run, suits, kRate, start, kStartSeconds);
AIRA_VARIANT(fftwf, cufft, AIRA_GPU, run, suits, kRate, start, kStartSeconds);
