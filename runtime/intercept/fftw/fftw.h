/* A Fourier transform as back ends see it. Its operands are the input and the output, which may be one array. */
#ifndef AIRA_FFTW_H
#define AIRA_FFTW_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum fft_kind { FFT_COMPLEX, FFT_FROM_REAL, FFT_TO_REAL };

/* As in FFTW's advanced interface: element (i, j, k) of transform t is at t * distance + stride * (k + embed[2] * (j +
 * embed[1] * i)). A transform of a lower rank has 1 for its first lengths. */
struct fft_array {
    void* data;
    int element; /* in bytes */
    int lengths[3];
    int embed[3];
    int stride;
    int distance;
};

struct fft_call {
    int kind;
    int sign;      /* of the exponent */
    int precision; /* bytes in a real number */
    int rank;
    int n[3];
    int count;
    struct fft_array in, out;
};

static inline size_t fft_size(const int lengths[3]) {
    return (size_t)lengths[0] * lengths[1] * lengths[2];
}

/* In elements, from the first of one transform to its last. */
static inline size_t fft_span(const struct fft_array* array) {
    const size_t row = (size_t)(array->lengths[0] - 1) * array->embed[1] + array->lengths[1] - 1;
    return array->stride * (row * array->embed[2] + array->lengths[2] - 1) + 1;
}

/* The rest is for the wrappers. */

struct fft_layout {
    void* data;
    const int* embed;
    int stride, distance;
};

/* Remembers a plan, unless it is null or of a kind that is left to FFTW. */
void fft_planned(const void* plan, int precision, int kind, int sign, int rank, const int* n, int count,
                 struct fft_layout in, struct fft_layout out);
void fft_forget(const void* plan);

/* False for a plan that is not known. Null arrays stand for the plan's own. */
int fft_recall(struct fft_call* call, const void* plan, void* in, void* out);

/* Whether a back end may. The host's copy stays as it was. */
static inline int fft_spoils_input(const struct fft_call* call) {
    return call->kind == FFT_TO_REAL || (call->kind == FFT_FROM_REAL && call->in.stride != 1);
}

/* An operand's columns are its transforms, unless those are interleaved. */
static inline size_t fft_rows(const struct fft_call* call, const struct fft_array* array) {
    const size_t span = fft_span(array);
    return (size_t)array->distance < span ? span + (size_t)(call->count - 1) * array->distance : span;
}

static inline size_t fft_columns(const struct fft_call* call, const struct fft_array* array) {
    return (size_t)array->distance < fft_span(array) ? 1 : call->count;
}

static inline double fft_work(const struct fft_call* call) {
    const size_t size = fft_size(call->n);
    return (call->kind == FFT_COMPLEX ? 5 : 2.5) * (double)size * (64 - __builtin_clzl(size)) * call->count;
}

#ifdef __cplusplus
}
#endif

#endif
