/// The check recomputes sampled particles, and covers the others through Newton's third law: all forces sum to zero.
#include "lava_md.h"

static const Program kProgram = {.name = "lavaMD",
                                 .nCounts = "boxes along a side",
                                 .stepsCount = "Gaussian terms of the potential",
                                 .largestN = 200,
                                 .tiny = {3, 2},
                                 .small = {7, 2},
                                 .medium = {12, 4},
                                 .large = {20, 8}};

enum { kCheckedParticles = 32 };

static Box boxAt(int n, int x, int y, int z) {
    Box box = {0};
    for (int k = z - 1; k <= z + 1; k++)
        for (int j = y - 1; j <= y + 1; j++)
            for (int i = x - 1; i <= x + 1; i++)
                if (i >= 0 && i < n && j >= 0 && j < n && k >= 0 && k < n)
                    box.neighbours[box.neighbourCount++] = (k * n + j) * n + i;
    return box;
}

static Space makeSpace(Random* random, int n, int terms) {
    const int boxCount = n * n * n;
    const Space space = {.boxCount = boxCount,
                         .boxes = allocate(boxCount, sizeof(Box)),
                         .particles = allocate((size_t)boxCount * kPerBox, sizeof(Particle)),
                         .fields = allocateZeroed((size_t)boxCount * kPerBox, sizeof(Field)),
                         .terms = terms,
                         .alphas = allocate(terms, sizeof(double))};
    for (int b = 0; b < boxCount; b++) {
        const int x = b % n;
        const int y = b / n % n;
        const int z = b / n / n;
        space.boxes[b] = boxAt(n, x, y, z);
        for (int i = b * kPerBox; i < (b + 1) * kPerBox; i++) {
            space.particles[i].x = x + (double)randomBetween(random, 0, 1);
            space.particles[i].y = y + (double)randomBetween(random, 0, 1);
            space.particles[i].z = z + (double)randomBetween(random, 0, 1);
            space.particles[i].charge = randomBetween(random, 0.1F, 1);
        }
    }
    for (int term = 0; term < terms; term++)
        space.alphas[term] = randomBetween(random, 0.5F, 2.5F);
    return space;
}

static Field fieldAt(const Space* space, int index) {
    const Particle here = space->particles[index];
    const Box* box = &space->boxes[index / kPerBox];
    Field field = {0};
    for (int j = 0; j < box->neighbourCount * kPerBox; j++) {
        const Particle there = space->particles[box->neighbours[j / kPerBox] * kPerBox + j % kPerBox];
        const double d[] = {here.x - there.x, here.y - there.y, here.z - there.z};
        double slope = 0;
        for (int term = 0; term < space->terms; term++) {
            const double value = there.charge * exp(-space->alphas[term] * (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]));
            field.potential += value;
            slope += 2 * space->alphas[term] * value;
        }
        field.x += slope * d[0];
        field.y += slope * d[1];
        field.z += slope * d[2];
    }
    return field;
}

static double largestError(const Space* space, Random* random) {
    const int count = space->boxCount * kPerBox;
    double error = 0;
    for (int sample = 0; sample < kCheckedParticles; sample++) {
        const int i = sampleIndex(random, sample, count);
        const Field got = space->fields[i];
        const Field want = fieldAt(space, i);
        const double distance =
            fabs(got.x - want.x) + fabs(got.y - want.y) + fabs(got.z - want.z) + fabs(got.potential - want.potential);
        error = worse(error, distance / want.potential);
    }
    double netForce = 0;
    double energy = 0;
    for (int i = 0; i < count; i++) {
        netForce += space->particles[i].charge * (space->fields[i].x + space->fields[i].y + space->fields[i].z);
        energy += space->particles[i].charge * space->fields[i].potential;
    }
    return worse(error, netForce / energy);
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    Random random = {options.seed};
    Space space = makeSpace(&random, options.n, options.steps);

    const double seconds = solve(&space);

    if (options.corrupt)
        space.fields[space.boxCount * kPerBox / 2].x += 1;
    const size_t workingSet = space.boxCount * (sizeof(Box) + kPerBox * (sizeof(Particle) + sizeof(Field)));
    return report(workingSet, seconds, largestError(&space, &random), 1e-12);
}
