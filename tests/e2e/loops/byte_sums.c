// Sums over neighbouring bytes are taken a word at a time, at every alignment and up to the edge of the memory.
#include "../../support/filled.h"
#include "../../support/show.h"

#include <sys/mman.h>

enum { COUNT = 4001, ROOM = 4 << 20 };

/// Bytes of every value, with none that can be read before or after them.
static unsigned char* fenced(unsigned seed) {
    unsigned char* bytes = (unsigned char*)mmap(NULL, 3L * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
    mprotect(bytes, ROOM, PROT_READ | PROT_WRITE);
    for (unsigned i = 0; i < ROOM; i++)
        bytes[i] = (unsigned char)((i + seed) * (i + 1) * 2654435761U >> 24);
    return bytes;
}

static void distances(const unsigned char* a, const unsigned char* b) {
    int* sums = calloc(COUNT, sizeof *sums);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < 8; k++)
            sums[i] += abs(a[i + k] - b[3 * i + k]);
    SHOW_MANY(sums, COUNT);
}

static void products(const unsigned char* a, const unsigned char* b) {
    const signed char *c = (const signed char*)a, *d = (const signed char*)b;
    unsigned* sums = filled(4 * COUNT);
#pragma omp parallel for // OFFLOADS
    for (long i = 1; i < COUNT; i++) {
#define FIVE(term) (term(2) + term(-1) + term(0) + term(3) + term(1))
#define PLAIN(k) a[i + (k)] * b[2 * i + (k) + 1]
#define WITH_SIGNS(k) c[i + (k)] * d[2 * i + (k)]
#define MIXED(k) a[i + (k)] * d[2 * i + (k)]
#define APART(k) abs(c[i + (k)] - d[i + (k)])
        sums[4 * i] += FIVE(PLAIN);
        sums[4 * i + 1] -= FIVE(WITH_SIGNS);
        sums[4 * i + 2] += FIVE(MIXED);
        sums[4 * i + 3] += FIVE(APART);
    }
    SHOW_MANY(sums, 4 * COUNT);
}

// Each of these is nearly such a sum.
static void nearMisses(const unsigned char* a, const unsigned char* b) {
    int* out = calloc(6 * COUNT, sizeof *out);
#pragma omp parallel for // OFFLOADS
    for (long i = 0; i < COUNT; i++) {
        const unsigned char *p = a + i, *q = b + 2 * i;
        const int half = p[0] * q[0] + p[1] * q[1];
        out[6 * i] = half;
        out[6 * i + 1] = half + p[2] * q[2] + p[3] * q[3];
        out[6 * i + 2] = abs(p[0] - q[0]) + abs(p[1] - q[1]) - abs(p[2] - q[2]) + abs(p[3] - q[3]);
        out[6 * i + 3] = p[4] * q[7] + p[5] * q[6] + p[6] * q[5] + p[7] * q[4];
        out[6 * i + 4] = p[0] * q[1] + p[1] * q[2] + p[2] * q[3] + p[4] * q[5];
        out[6 * i + 5] = p[0] * q[2] + p[1] * q[3] + p[2] * q[4] + p[3] * q[5] + (p[1] * q[3] ^ 1);
    }
    SHOW_MANY(out, 6 * COUNT);
}

static void inPlace(unsigned char* a) {
#pragma omp parallel for // OFFLOADS
    for (long i = 0; i < COUNT; i++) {
        unsigned char* p = a + 9 * i;
        int sum = 0;
        for (int k = 0; k < 4; k++) {
            sum += p[k] * p[k + 4];
            p[k] = 0;
        }
        p[8] = (unsigned char)sum;
    }
    SHOW_MANY(a, 9 * COUNT);
}

int main(void) {
    unsigned char *a = fenced(1), *b = fenced(2);
    for (int shift = 0; shift < 4; shift++) {
        distances(a + shift, b);
        distances(a + ROOM - (COUNT + 7) - shift, b + ROOM - (3 * COUNT + 5));
        products(a + shift, b);
        nearMisses(a + shift, b);
    }
    inPlace(a + 1);
    return 0;
}
