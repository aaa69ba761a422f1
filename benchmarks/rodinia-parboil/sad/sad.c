#include "sad.h"

#include <stdlib.h>

static unsigned short quarterSum(const unsigned char* a, const unsigned char* b, int stride) {
    int sum = 0;
    for (int y = 0; y < kQuarter; y++)
        for (int x = 0; x < kQuarter; x++)
            sum += abs(a[y * stride + x] - b[y * stride + x]);
    return (unsigned short)sum;
}

/// Fills sums[macroblock][quarter][position].
static void compareFrames(const Video* video, const unsigned char* frame, const unsigned char* reference,
                          unsigned short (*sums)[4][kPositions]) {
    const int stride = video->stride;
#pragma omp parallel for collapse(2)
    for (int row = 0; row < video->blocksDown; row++) {
        for (int column = 0; column < video->blocksAcross; column++) {
            for (int quarter = 0; quarter < 4; quarter++) {
                const int top = row * kMacroblock + quarter / 2 * kQuarter;
                const int left = column * kMacroblock + quarter % 2 * kQuarter;
                const unsigned char* block = &frame[(top + kRange) * stride + left + kRange];
                unsigned short* out = sums[row * video->blocksAcross + column][quarter];
                for (int dy = 0; dy < kSide; dy++)
                    for (int dx = 0; dx < kSide; dx++)
                        out[dy * kSide + dx] = quarterSum(block, &reference[(top + dy) * stride + left + dx], stride);
            }
        }
    }
}

static void keepBest(int blocks, unsigned short (*sums)[4][kPositions], int reference, Match* matches) {
#pragma omp parallel for
    for (int block = 0; block < blocks; block++) {
        Match* best = &matches[block * kPartitions];
        for (int position = 0; position < kPositions; position++) {
            const unsigned a = sums[block][0][position];
            const unsigned b = sums[block][1][position];
            const unsigned c = sums[block][2][position];
            const unsigned d = sums[block][3][position];
            const unsigned partitions[kPartitions] = {a, b, c, d, a + b, c + d, a + c, b + d, a + b + c + d};
            for (int p = 0; p < kPartitions; p++) {
                const Match match = partitions[p] << kSumShift | (reference * kPositions + position);
                best[p] = match < best[p] ? match : best[p];
            }
        }
    }
}

double solve(Video* video) {
    const int blocks = video->blocksAcross * video->blocksDown;
    unsigned short(*sums)[4][kPositions] = allocate(blocks, sizeof *sums);

    const double start = wallSeconds();
    for (int f = 0; f < video->frameCount; f++) {
        const unsigned char* frame = video->pixels + (f + kReferences) * video->frameSize;
        for (int reference = 0; reference < kReferences; reference++) {
            compareFrames(video, frame, frame - (reference + 1) * video->frameSize, sums);
            keepBest(blocks, sums, reference, &video->matches[(size_t)f * blocks * kPartitions]);
        }
    }
    const double seconds = wallSeconds() - start;

    free(sums);
    return seconds;
}
