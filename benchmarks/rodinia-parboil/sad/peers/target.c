#include "../../../common/target_support.h"
#include "../sad.h"

/// Fills sums[macroblock][quarter][position].
static void compareFrames(int blocks, int across, int stride, const unsigned char* frame,
                          const unsigned char* reference, unsigned short* sums) {
#pragma omp target teams distribute parallel for
    for (int quarter = 0; quarter < 4 * blocks; quarter++) {
        const int top = quarter / 4 / across * kMacroblock + quarter % 4 / 2 * kQuarter;
        const int left = quarter / 4 % across * kMacroblock + quarter % 2 * kQuarter;
        const unsigned char* here = &frame[(top + kRange) * stride + left + kRange];
#pragma omp simd
        for (int position = 0; position < kPositions; position++) {
            const unsigned char* there = &reference[(top + position / kSide) * stride + left + position % kSide];
            int sum = 0;
            for (int y = 0; y < kQuarter; y++)
                for (int x = 0; x < kQuarter; x++)
                    sum += abs(here[y * stride + x] - there[y * stride + x]);
            sums[(size_t)quarter * kPositions + position] = (unsigned short)sum;
        }
    }
}

static void keepBest(int blocks, const unsigned short* sums, int reference, Match* matches) {
    // One hexadecimal digit for each partition, with a bit for each quarter in it.
    const uint64_t quartersOf = 0xfa5c38421;
#pragma omp target teams distribute parallel for
    for (int at = 0; at < blocks * kPartitions; at++) {
        const unsigned short* ofBlock = &sums[(size_t)(at / kPartitions) * 4 * kPositions];
        const unsigned quarters = quartersOf >> 4 * (at % kPartitions);
        Match best = matches[at];
#pragma omp simd reduction(min : best)
        for (int position = 0; position < kPositions; position++) {
            unsigned sum = 0;
            for (int quarter = 0; quarter < 4; quarter++)
                if (quarters >> quarter & 1)
                    sum += ofBlock[quarter * kPositions + position];
            const Match match = sum << kSumShift | (reference * kPositions + position);
            best = match < best ? match : best;
        }
        matches[at] = best;
    }
}

double solve(Video* video) {
    requireDevice();
    const int blocks = video->blocksAcross * video->blocksDown;
    const size_t pixelCount = (video->frameCount + kReferences) * video->frameSize;
    const size_t matchCount = (size_t)video->frameCount * blocks * kPartitions;
    const size_t sumCount = (size_t)blocks * 4 * kPositions;
    const unsigned char* pixels = video->pixels;
    Match* matches = video->matches;
    unsigned short* sums = allocate(sumCount, sizeof(unsigned short));
    double seconds = 0;

#pragma omp target data map(to : pixels[0 : pixelCount]) map(alloc : sums[0 : sumCount])                               \
    map(tofrom : matches[0 : matchCount])
    {
        const double start = wallSeconds();
        for (int f = 0; f < video->frameCount; f++) {
            const unsigned char* frame = pixels + (f + kReferences) * video->frameSize;
            for (int reference = 0; reference < kReferences; reference++) {
                compareFrames(blocks, video->blocksAcross, video->stride, frame,
                              frame - (reference + 1) * video->frameSize, sums);
                keepBest(blocks, sums, reference, &matches[(size_t)f * blocks * kPartitions]);
            }
        }
        seconds = wallSeconds() - start;
    }

    free(sums);
    return seconds;
}
