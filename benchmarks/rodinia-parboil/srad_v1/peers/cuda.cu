/// Differences are recomputed rather than stored, and diffusing also sums the new image for the next iteration, so the
/// host never waits. A thread handles a short strip of one column.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../srad.h"
}

constexpr int kThreads = 128;
constexpr int kStrip = 8;

struct Moments {
    double sum, squares;
};

struct Neighbourhood {
    float here, north, south, west, east; ///< The last four as differences from the first.
    int at, below, right;
};

static __device__ Neighbourhood neighbourhood(const float* __restrict__ pixels, int rows, int columns, int i, int j) {
    const int at = i * columns + j;
    const int above = (i > 0 ? i - 1 : rows - 1) * columns + j;
    const int below = i < rows - 1 ? at + columns : j;
    const int left = j > 0 ? at - 1 : at + columns - 1;
    const int right = j < columns - 1 ? at + 1 : at - j;
    const float here = pixels[at];
    return {here, pixels[above] - here, pixels[below] - here, pixels[left] - here, pixels[right] - here, at, below,
            right};
}

static __global__ void findCoefficients(int rows, int columns, const float* __restrict__ pixels,
                                        const Moments* __restrict__ moments, float* __restrict__ coefficient) {
    const int j = blockIdx.x * kThreads + threadIdx.x;
    if (j >= columns)
        return;
    const auto speckle = static_cast<float>(moments->squares * rows * columns / (moments->sum * moments->sum) - 1);
#pragma unroll
    for (int s = 0; s < kStrip; s++) {
        const int i = min(static_cast<int>(blockIdx.y) * kStrip + s, rows - 1);
        const Neighbourhood p = neighbourhood(pixels, rows, columns, i, j);
        const float squares = p.north * p.north + p.south * p.south + p.west * p.west + p.east * p.east;
        const float rise = 0.25F * (p.north + p.south + p.west + p.east);
        const float meanSquared = (p.here + rise) * (p.here + rise);
        coefficient[p.at] = fminf(1, speckle * (1 + speckle) * meanSquared /
                                         (speckle * speckle * meanSquared + 0.5F * squares - rise * rise));
    }
}

static __global__ void diffuse(int rows, int columns, const float* __restrict__ pixels,
                               const float* __restrict__ coefficient, float lambda, float* __restrict__ next,
                               Moments* __restrict__ moments) {
    const int j = blockIdx.x * kThreads + threadIdx.x;
    double sum = 0;
    double squares = 0;
#pragma unroll
    for (int s = 0; s < kStrip; s++) {
        const int i = blockIdx.y * kStrip + s;
        const Neighbourhood p = neighbourhood(pixels, rows, columns, min(i, rows - 1), min(j, columns - 1));
        const float flow =
            coefficient[p.at] * (p.north + p.west) + coefficient[p.below] * p.south + coefficient[p.right] * p.east;
        const float value = p.here + 0.25F * lambda * flow;
        if (i < rows && j < columns) {
            next[p.at] = value;
            sum += value;
            squares += static_cast<double>(value) * value;
        }
    }
    sum = blockSum(sum);
    squares = blockSum(squares);
    if (threadIdx.x == 0) {
        atomicAdd(&moments->sum, sum);
        atomicAdd(&moments->squares, squares);
    }
}

double solve(Image* image) {
    const int rows = image->rows;
    const int columns = image->columns;
    const size_t count = static_cast<size_t>(rows) * columns;
    DeviceArray<float> pixels(image->pixels, count);
    DeviceArray<float> next(count);
    DeviceArray<float> coefficient(count);
    DeviceArray<Moments> moments(image->iterations + 1);
    const dim3 grid(blocksFor(columns, kThreads), blocksFor(rows, kStrip));

    const double start = finishedSeconds();
    // With all coefficients still zero, this only measures the first image.
    launch(diffuse, grid, kThreads, rows, columns, pixels.data(), coefficient.data(), image->lambda, next.data(),
           moments.data());
    for (int iteration = 0; iteration < image->iterations; iteration++) {
        Moments* current = moments.data() + iteration;
        launch(findCoefficients, grid, kThreads, rows, columns, pixels.data(), current, coefficient.data());
        launch(diffuse, grid, kThreads, rows, columns, pixels.data(), coefficient.data(), image->lambda, next.data(),
               current + 1);
        pixels.swap(next);
    }
    const double seconds = finishedSeconds() - start;

    pixels.download(image->pixels);
    return seconds;
}
