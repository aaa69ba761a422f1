// Structs, unions, bit-fields and globals have the host's layout on a device.
#include "../../support/show.h"

#include <stdint.h>
#include <stdlib.h>

enum { N = 50 };

struct Particle {
    char tag;
    double position[3];
    short charge;
};
struct __attribute__((packed)) Packed {
    char tag;
    int32_t count;
    double weight;
};
struct Flags {
    unsigned low : 3;
    signed middle : 7;
    unsigned high : 22;
};
union Bits {
    float real;
    uint32_t integer;
    unsigned char bytes[4];
};

static const int kPrimes[] = {2, 3, 5, 7, 11};
static struct {
    int scale;
    int offsets[2];
} settings = {3, {10, 20}};
int exported[N];

static struct Particle shifted(struct Particle particle, double by) {
    particle.position[1] += by;
    return particle;
}

static void paddedStructs(void) {
    struct Particle* particles = calloc(N, sizeof *particles);
    double sum = 0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        particles[i] = shifted((struct Particle){'a' + i % 26, {i, 2, 3}, -i}, 0.25 * i);
    for (int i = 0; i < N; i++)
        sum += (particles[i].tag + particles[i].position[1] + particles[i].charge) * i;
    SHOW_REAL(sum);
    free(particles);
}

static void packedStructs(void) {
    static struct Packed packed[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        packed[i].tag = i;
        packed[i].count += 1000 * i;
        packed[i].weight = packed[i].count / 8.0;
    }
    SHOW(packed);
}

static void bitFields(void) {
    static struct Flags flags[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        flags[i].low = i;
        flags[i].middle = -i;
        flags[i].high = flags[i].middle * flags[i].low;
    }
    SHOW(flags);
}

static void unions(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        union Bits bits = {.real = i * 1.5f};
        exported[i] = bits.integer % 1000 + bits.bytes[i % 4];
    }
    SHOW(exported);
}

static void useGlobals(int round) {
    static int perFunction[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        perFunction[i] += kPrimes[i % 5] * settings.scale + settings.offsets[i % 2] + round;
    SHOW(perFunction);
}

static void globalsThatChangeBetweenLaunches(void) {
    useGlobals(0);
    settings.scale = -8;
    useGlobals(1);
}

int main(void) {
    paddedStructs();
    packedStructs();
    bitFields();
    unions();
    globalsThatChangeBetweenLaunches();
    return 0;
}
