/// A block for each macroblock, with its search windows in shared memory. Threads share out the candidates and compare
/// four pixels an instruction; the table of sums is never stored.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../sad.h"
}

constexpr int kThreads = 128;
constexpr int kWindow = kMacroblock + 2 * kRange;
constexpr int kWindowWords = kWindow / 4;
constexpr int kBlockWords = kMacroblock / 4;

static __device__ unsigned wordAt(const unsigned char* corner, int stride, int row, int word) {
    return *reinterpret_cast<const unsigned*>(corner + row * stride + 4 * word);
}

static __global__ void searchFrame(const unsigned char* __restrict__ frame, size_t frameSize, int stride,
                                   Match* __restrict__ matches) {
    __shared__ unsigned windows[kReferences][kWindow][kWindowWords + 1]; // The last word is shifted out unseen.
    __shared__ unsigned block[kMacroblock][kBlockWords];
    const unsigned char* corner = frame + (blockIdx.y * stride + blockIdx.x) * kMacroblock;
    for (int reference = 0; reference < kReferences; reference++)
        for (int i = threadIdx.x; i < kWindow * kWindowWords; i += kThreads)
            windows[reference][i / kWindowWords][i % kWindowWords] =
                wordAt(corner - (reference + 1) * frameSize, stride, i / kWindowWords, i % kWindowWords);
    if (const int i = threadIdx.x; i < kMacroblock * kBlockWords)
        block[i / kBlockWords][i % kBlockWords] =
            wordAt(corner + kRange * stride + kRange, stride, i / kBlockWords, i % kBlockWords);
    __syncthreads();

    Match best[kPartitions];
    for (Match& match : best)
        match = UINT32_MAX;
    for (int candidate = threadIdx.x; candidate < kReferences * kPositions; candidate += kThreads) {
        const int dy = candidate % kPositions / kSide;
        const int dx = candidate % kSide;
        unsigned q[4] = {};
#pragma unroll
        for (int y = 0; y < kMacroblock; y++) {
            const unsigned* row = &windows[candidate / kPositions][dy + y][dx / 4];
#pragma unroll
            for (int w = 0; w < kBlockWords; w++)
                q[y / kQuarter * 2 + w / 2] += __vsadu4(block[y][w], __funnelshift_r(row[w], row[w + 1], dx % 4 * 8));
        }
        const unsigned sums[kPartitions] = {
            q[0], q[1], q[2], q[3], q[0] + q[1], q[2] + q[3], q[0] + q[2], q[1] + q[3], q[0] + q[1] + q[2] + q[3]};
#pragma unroll
        for (int p = 0; p < kPartitions; p++)
            best[p] = min(best[p], sums[p] << kSumShift | candidate);
    }

#pragma unroll
    for (int p = 0; p < kPartitions; p++) {
        for (int distance = kWarp / 2; distance > 0; distance /= 2)
            best[p] = min(best[p], __shfl_down_sync(kAllLanes, best[p], distance));
        if (threadIdx.x % kWarp == 0)
            atomicMin(&matches[(blockIdx.y * gridDim.x + blockIdx.x) * kPartitions + p], best[p]);
    }
}

double solve(Video* video) {
    const size_t perFrame = static_cast<size_t>(video->blocksAcross) * video->blocksDown * kPartitions;
    const DeviceArray<unsigned char> pixels(video->pixels, (video->frameCount + kReferences) * video->frameSize);
    DeviceArray<Match> matches(video->matches, video->frameCount * perFrame);

    const double start = finishedSeconds();
    for (int f = 0; f < video->frameCount; f++)
        launch(searchFrame, dim3(video->blocksAcross, video->blocksDown), kThreads,
               pixels.data() + (f + kReferences) * video->frameSize, video->frameSize, video->stride,
               matches.data() + f * perFrame);
    const double seconds = finishedSeconds() - start;

    matches.download(video->matches);
    return seconds;
}
