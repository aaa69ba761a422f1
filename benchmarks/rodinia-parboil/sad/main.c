/// The video is a noisy view of a random scene through a shaking camera. The check repeats the search for sampled
/// macroblocks, and requires of all others that they found the camera's motion.
#include "sad.h"

#include <stdlib.h>
#include <string.h>

static const Program kProgram = {.name = "sad",
                                 .nCounts = "pixels across a 16:9 frame, rounded up to a multiple of 16",
                                 .stepsCount = "frames to encode",
                                 .largestN = 16384,
                                 .tiny = {48, 2},
                                 .small = {640, 14},
                                 .medium = {1280, 35},
                                 .large = {1920, 180}};

enum { kSearchedAgain = 4 };

typedef struct {
    int x, y;
} Point;

typedef struct {
    int left, top, width, height;
} Rectangle;

static const Rectangle kShapes[kPartitions] = {{0, 0, 8, 8},  {8, 0, 8, 8},  {0, 8, 8, 8},
                                               {8, 8, 8, 8},  {0, 0, 16, 8}, {0, 8, 16, 8},
                                               {0, 0, 8, 16}, {8, 0, 8, 16}, {0, 0, 16, 16}};

/// Fills the frames, eight pixels at a time, and returns where the camera stood for each.
static Point* film(const Video* video, Random* random) {
    const int rows = (int)(video->frameSize / video->stride);
    const int sceneStride = video->stride + kRange;
    const size_t sceneSize = (size_t)sceneStride * (rows + kRange);
    unsigned char* scene = allocate(sceneSize, 1);
    for (size_t i = 0; i < sceneSize; i++)
        scene[i] = (unsigned char)randomBelow(random, 256);

    Point* cameras = allocate(video->frameCount + kReferences, sizeof(Point));
    unsigned char* out = video->pixels;
    for (int f = 0; f < video->frameCount + kReferences; f++) {
        cameras[f].x = randomBelow(random, kRange + 1);
        cameras[f].y = randomBelow(random, kRange + 1);
        for (int y = 0; y < rows; y++) {
            for (int x = 0; x < video->stride; x += 8, out += 8) {
                uint64_t eight = 0;
                memcpy(&eight, &scene[(y + cameras[f].y) * sceneStride + x + cameras[f].x], 8);
                eight ^= randomBits(random) & 0x0707070707070707U;
                memcpy(out, &eight, 8);
            }
        }
    }
    free(scene);
    return cameras;
}

static Match bestMatch(const Video* video, int f, int block, Rectangle shape) {
    const int stride = video->stride;
    const int top = block / video->blocksAcross * kMacroblock + shape.top;
    const int left = block % video->blocksAcross * kMacroblock + shape.left;
    const unsigned char* corner = &video->pixels[(f + kReferences) * video->frameSize + (size_t)top * stride + left];
    const unsigned char* here = &corner[kRange * stride + kRange];
    Match best = UINT32_MAX;
    for (int candidate = 0; candidate < kReferences * kPositions; candidate++) {
        const unsigned char* window = corner - (candidate / kPositions + 1) * video->frameSize;
        const unsigned char* there = &window[candidate % kPositions / kSide * stride + candidate % kSide];
        int sum = 0;
        for (int y = 0; y < shape.height; y++)
            for (int x = 0; x < shape.width; x++)
                sum += abs(here[y * stride + x] - there[y * stride + x]);
        const Match match = (Match)sum << kSumShift | candidate;
        best = match < best ? match : best;
    }
    return best;
}

static bool followsCamera(Match match, const Point* camera) {
    const int candidate = (int)(match & ((1U << kSumShift) - 1));
    if (candidate >= kReferences * kPositions)
        return false;
    const Point earlier = camera[-1 - candidate / kPositions];
    return candidate % kPositions == (kRange + camera->y - earlier.y) * kSide + kRange + camera->x - earlier.x;
}

static int countMistakes(const Video* video, const Point* cameras, Random* random) {
    const int blocks = video->blocksAcross * video->blocksDown;
    int mistakes = 0;
    for (int sample = 0; sample < kSearchedAgain; sample++) {
        const int f = sampleIndex(random, sample, video->frameCount);
        const int block = sampleIndex(random, sample, blocks);
        for (int p = 0; p < kPartitions; p++)
            mistakes += video->matches[((size_t)f * blocks + block) * kPartitions + p] !=
                        bestMatch(video, f, block, kShapes[p]);
    }
    const Match* match = video->matches;
    for (int f = 0; f < video->frameCount; f++)
        for (int i = 0; i < blocks * kPartitions; i++)
            mistakes += !followsCamera(*match++, &cameras[f + kReferences]);
    return mistakes;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int width = roundUp(options.n, kMacroblock);
    const int height = roundUp(width * 9 / 16, kMacroblock);
    Random random = {options.seed};
    Video video = {.blocksAcross = width / kMacroblock,
                   .blocksDown = height / kMacroblock,
                   .stride = width + 2 * kRange,
                   .frameSize = (size_t)(width + 2 * kRange) * (height + 2 * kRange),
                   .frameCount = options.steps};
    const size_t blocks = (size_t)video.blocksAcross * video.blocksDown;
    const size_t matchCount = video.frameCount * blocks * kPartitions;
    video.pixels = allocate(video.frameCount + kReferences, video.frameSize);
    video.matches = allocate(matchCount, sizeof(Match));
    memset(video.matches, 0xff, matchCount * sizeof(Match));
    const Point* cameras = film(&video, &random);

    const double seconds = solve(&video);

    if (options.corrupt)
        video.matches[matchCount / 2] += 1;
    const size_t workingSet = (video.frameCount + kReferences) * video.frameSize + matchCount * sizeof(Match) +
                              blocks * 4 * kPositions * sizeof(unsigned short);
    return report(workingSet, seconds, countMistakes(&video, cameras, &random), 0);
}
