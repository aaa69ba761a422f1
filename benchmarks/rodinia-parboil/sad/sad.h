/// Full-search motion estimation by sums of absolute differences, as an H.264 encoder does it.
///
/// Each 16 x 16 macroblock of a frame is compared with every position within kRange pixels in the kReferences frames
/// before it. The sums for its four 8 x 8 quarters are added up to give those of the larger partitions.
#pragma once

#include "../../common/harness.h"

enum {
    kMacroblock = 16,
    kQuarter = 8,
    kRange = 16,
    kSide = 2 * kRange + 1,
    kPositions = kSide * kSide, ///< Row by row, from (-kRange, -kRange).
    kReferences = 4,
    kPartitions = 9, ///< The four quarters row by row; the top, bottom, left and right halves; the whole.
    kSumShift = 16,
};

/// sum << kSumShift | (reference * kPositions + position), so that the smallest is the best and ties have one winner.
/// Reference 0 is the frame just before.
typedef uint32_t Match;

typedef struct {
    int blocksAcross;
    int blocksDown;
    int stride;       ///< Each frame has a border of kRange pixels.
    size_t frameSize; ///< With the border.
    int frameCount;   ///< Those to encode. kReferences more come before them in `pixels`.
    unsigned char* pixels;
    Match* matches; ///< The best for each encoded frame, macroblock and partition; all ones on entry.
} Video;

/// Returns the seconds spent searching.
double solve(Video* video);
