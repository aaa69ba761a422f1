// Stars that pull on one another: an ordinary OpenMP program, which knows nothing of AIRA.
// Usage: galaxy [STARS [STEPS]]

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector position, velocity;
} Star;

static const double kTimeStep = 0.01;
static const double kSoftening = 0.01;

static double squaredLength(Vector v) {
    return v.x * v.x + v.y * v.y + v.z * v.z;
}

static Vector plusScaled(Vector a, Vector b, double scale) {
    return (Vector){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static void placeOnSpiral(Star* stars, int count) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        double radius = sqrt((i + 0.5) / count), angle = 2.4 * i;
        stars[i].position = (Vector){radius * cos(angle), radius * sin(angle), 0.05 * sin(7.0 * i)};
        stars[i].velocity = (Vector){-radius * sin(angle), radius * cos(angle), 0};
    }
}

static void accelerate(Star* stars, int count) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        Vector pull = {0, 0, 0};
        for (int j = 0; j < count; j++) {
            Vector offset = plusScaled(stars[j].position, stars[i].position, -1);
            double distanceSquared = squaredLength(offset) + kSoftening;
            pull = plusScaled(pull, offset, 1 / (distanceSquared * sqrt(distanceSquared)));
        }
        stars[i].velocity = plusScaled(stars[i].velocity, pull, kTimeStep / count);
    }
}

static void move(Star* stars, int count) {
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        stars[i].position = plusScaled(stars[i].position, stars[i].velocity, kTimeStep);
}

// No GPU has the host's long double, so this loop must stay where it is.
static long double kineticEnergy(const Star* stars, int count) {
    long double energy = 0;
#pragma omp parallel for reduction(+ : energy)
    for (int i = 0; i < count; i++)
        energy += 0.5L * squaredLength(stars[i].velocity) / count;
    return energy;
}

int main(int argc, char** argv) {
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 10000;
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 5;
    Star* stars = count > 0 && count <= 100000000 && steps > 0 ? malloc(count * sizeof *stars) : NULL;
    if (!stars) {
        fprintf(stderr, "usage: galaxy [STARS [STEPS]], with 1 to 100000000 stars and at least one step\n");
        return 1;
    }

    placeOnSpiral(stars, count);
    for (long step = 0; step < steps; step++) {
        accelerate(stars, count);
        move(stars, count);
    }
    printf("kinetic energy %.8Lf\n", kineticEnergy(stars, count));
    free(stars);
    return 0;
}
