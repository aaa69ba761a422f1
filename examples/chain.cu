// A step that is too cheap to pay for moving its array, though six in a row are not. Only a chain can know that.
//
//     nvcc -O2 -Xcompiler -fopenmp chain.cu -Ibuild/include -Lbuild/lib -laira -o chain && ./chain

#include <aira/component.hpp>

#include <chrono>
#include <cstdio>
#include <vector>

struct Damp {
    static constexpr const char* kName = "damp";
    float* values;
    std::size_t count;

    void describe(aira_call& call) const {
        call.operands[0] = aira::operand(values, count, AIRA_UPDATES);
        call.work = static_cast<double>(count);
    }
};

__host__ __device__ float damped(float value) {
    return value / sqrtf(1 + value * value);
}

__global__ void dampAll(float* values, std::size_t count) {
    if (const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x; i < count)
        values[i] = damped(values[i]);
}

void withThreads(const Damp& damp, const aira_context& /*context*/) {
#pragma omp parallel for
    for (std::size_t i = 0; i < damp.count; ++i)
        damp.values[i] = damped(damp.values[i]);
}

void withCuda(const Damp& damp, const aira_context& context) {
    dampAll<<<damp.count / 256 + 1, 256, 0, static_cast<cudaStream_t>(context.stream)>>>(
        static_cast<float*>(context.data[0]), damp.count);
}

AIRA_VARIANT(damp, threads, AIRA_CPU, aira::run<Damp, withThreads>);
AIRA_VARIANT(damp, cuda, AIRA_GPU, aira::run<Damp, withCuda>);

template <class Steps>
void measure(const char* name, std::vector<float>& values, Steps steps) {
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < 40; ++round) {
#pragma omp parallel for
        for (float& value : values)
            value = 3;
        steps();
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("%s: %.3f s, giving %g\n", name, time.count(), values.back());
}

int main() {
    std::vector<float> values(1 << 24);
    const Damp damp{values.data(), values.size()};
    aira_train(&aira::componentOf<Damp>(), &damp);
    measure("call by call", values, [&] {
        for (int step = 0; step < 6; ++step)
            aira::call(damp);
    });
    measure("as a chain", values, [&] { aira::call(damp, damp, damp, damp, damp, damp); });
}
