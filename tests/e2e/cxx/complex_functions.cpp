// TOLERANCE: 1e-12
#include <complex>
#include <cstdio>
#include <vector>

int main() {
    std::vector<std::complex<double>> z(4 * 49);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < 49; i++) {
        const std::complex<double> x((i / 7 - 3) * 0.9, (i % 7 - 3) * 1.3);
        z[4 * i] = std::sin(x);
        z[4 * i + 1] = std::cos(x);
        z[4 * i + 2] = std::sinh(x);
        z[4 * i + 3] = std::cosh(x);
    }
    for (const auto& value : z)
        std::printf("%.15e %+.0f %.15e %+.0f\n", value.real(), std::copysign(1, value.real()), value.imag(),
                    std::copysign(1, value.imag()));
}
