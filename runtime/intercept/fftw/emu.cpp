// Fourier transforms on the emulated device: of any length, in double precision, and in no hurry.

#include "fftw/fftw.h"

#include <aira/component.h>

#include <array>
#include <complex>
#include <numbers>
#include <vector>

namespace {

using Complex = std::complex<double>;
using Line = std::vector<Complex>;

/// Cooley and Tukey's, by the smallest factor. `roots` are those of unity for a multiple of the length.
Line transform(const Line& line, const Line& roots) {
    const std::size_t n = line.size();
    if (n == 1)
        return line;
    std::size_t factor = 2;
    while (n % factor != 0)
        ++factor;
    Line result(n);
    Line part(n / factor);
    for (std::size_t offset = 0; offset < factor; ++offset) {
        for (std::size_t i = 0; i < part.size(); ++i)
            part[i] = line[offset + i * factor];
        const Line done = transform(part, roots);
        for (std::size_t k = 0; k < n; ++k)
            result[k] += done[k % done.size()] * roots[offset * k % n * (roots.size() / n)];
    }
    return result;
}

Line rootsOfUnity(std::size_t n, int sign) {
    Line roots;
    while (roots.size() < n)
        roots.push_back(
            std::polar(1.0, sign * 2 * std::numbers::pi * static_cast<double>(roots.size()) / static_cast<double>(n)));
    return roots;
}

/// Of a dense array whose rows have `n[2]` places, of which the first `used` count.
void transformAlong(Line& grid, const int* n, int axis, int used, int sign) {
    const std::array<std::size_t, 3> steps{static_cast<std::size_t>(n[1]) * n[2], static_cast<std::size_t>(n[2]), 1};
    const std::size_t step = steps.at(axis);
    const Line roots = rootsOfUnity(n[axis], sign);
    Line line(n[axis]);
    for (std::size_t start = 0; start < grid.size() && line.size() > 1; ++start) {
        if (start / step % n[axis] != 0 || static_cast<int>(start % n[2]) >= used)
            continue;
        for (std::size_t i = 0; i < line.size(); ++i)
            line[i] = grid[start + i * step];
        line = transform(line, roots);
        for (std::size_t i = 0; i < line.size(); ++i)
            grid[start + i * step] = line[i];
    }
}

/// Calls `visit` with each element's place in the grid, and its real and imaginary parts; the last is null if it is
/// real.
template <class Real, class Visit>
void forEach(const fft_call& call, const fft_array& array, void* data, int number, Visit visit) {
    const std::size_t parts = array.element / sizeof(Real);
    for (std::size_t i = 0; i < static_cast<std::size_t>(array.lengths[0]); ++i) {
        for (int j = 0; j < array.lengths[1]; ++j) {
            for (int k = 0; k < array.lengths[2]; ++k) {
                const std::size_t at = static_cast<std::size_t>(number) * array.distance +
                                       array.stride * (k + array.embed[2] * (j + array.embed[1] * i));
                Real* real = static_cast<Real*>(data) + at * parts;
                visit(k + call.n[2] * (j + call.n[1] * i), real, parts == 2 ? real + 1 : nullptr);
            }
        }
    }
}

template <class Real>
int run(const void* arguments, const aira_context* context) {
    const auto& call = *static_cast<const fft_call*>(arguments);
    for (int number = 0; number < call.count; ++number) {
        Line grid(fft_size(call.n));
        forEach<Real>(call, call.in, context->data[0], number,
                      [&](std::size_t at, const Real* real, const Real* imaginary) {
                          grid[at] = {*real, imaginary != nullptr ? *imaginary : 0};
                      });
        for (const int axis : {0, 1})
            transformAlong(grid, call.n, axis, call.in.lengths[2], call.sign);
        // Each row is now half of a symmetric one.
        for (std::size_t at = 0; at < grid.size() && call.kind == FFT_TO_REAL; ++at) {
            if (const std::size_t k = at % call.n[2]; static_cast<int>(k) >= call.in.lengths[2])
                grid[at] = std::conj(grid[at + call.n[2] - 2 * k]);
        }
        transformAlong(grid, call.n, 2, call.n[2], call.sign);
        forEach<Real>(call, call.out, context->data[1], number, [&](std::size_t at, Real* real, Real* imaginary) {
            *real = static_cast<Real>(grid[at].real());
            if (imaginary != nullptr)
                *imaginary = static_cast<Real>(grid[at].imag());
        });
    }
    return 0;
}

} // namespace

AIRA_VARIANT(fftw, emu, AIRA_EMU, run<double>);
AIRA_VARIANT(fftwf, emu, AIRA_EMU, run<float>);
