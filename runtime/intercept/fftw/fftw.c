#include "fftw/fftw.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct plan {
    const void* key;
    struct fft_call call;
};

static void* plans;
static pthread_rwlock_t plans_lock = PTHREAD_RWLOCK_INITIALIZER;

static int compare(const void* a, const void* b) {
    const char* first = ((const struct plan*)a)->key;
    const char* second = ((const struct plan*)b)->key;
    return first < second ? -1 : first > second;
}

static struct fft_array describe(const struct fft_call* call, struct fft_layout layout, int is_real, int in_place) {
    struct fft_array array = {layout.data,    is_real ? call->precision : 2 * call->precision, {0}, {0}, layout.stride,
                              layout.distance};
    const int half = call->n[2] / 2 + 1;
    for (int i = 0; i < 3; i++) {
        const int given = i - (3 - call->rank);
        array.lengths[i] = i == 2 && call->kind != FFT_COMPLEX && !is_real ? half : call->n[i];
        array.embed[i] = layout.embed != NULL && given > 0 ? layout.embed[given] : array.lengths[i];
    }
    if (is_real && in_place && (layout.embed == NULL || call->rank == 1))
        array.embed[2] = 2 * half;
    if (call->count == 1)
        array.distance = (int)fft_span(&array);
    return array;
}

static int is_sound(const struct fft_array* array) {
    return array->stride > 0 && array->distance > 0 && array->embed[1] >= array->lengths[1] &&
           array->embed[2] >= array->lengths[2];
}

/* Whether there are no gaps in its transforms, or none but the padding of one in place. A back end is handed whole
 * columns, and what lies in a gap may be another thread's. */
static int is_dense(const struct fft_call* call, int in_place) {
    const struct fft_array* out = &call->out;
    const int row = in_place && call->kind == FFT_TO_REAL ? 2 * call->in.lengths[2] : out->lengths[2];
    const int one_by_one = out->stride == 1 && (size_t)out->distance >= fft_span(out);
    const int interleaved = out->stride == call->count && out->distance == 1;
    return out->embed[1] == out->lengths[1] && out->embed[2] == row && (one_by_one || interleaved);
}

/* In place, each transform's input must lie where its output does. */
static int lines_up(const struct fft_call* call) {
    const struct fft_array *in = &call->in, *out = &call->out;
    return in->stride == out->stride && (call->kind == FFT_COMPLEX || in->stride == 1) &&
           in->embed[1] == out->embed[1] && (long)in->embed[2] * in->element == (long)out->embed[2] * out->element &&
           (call->count == 1 || (long)in->distance * in->element == (long)out->distance * out->element);
}

void fft_forget(const void* plan) {
    const struct plan wanted = {.key = plan};
    pthread_rwlock_wrlock(&plans_lock);
    struct plan** found = (struct plan**)tfind(&wanted, &plans, compare);
    struct plan* known = found != NULL ? *found : NULL;
    tdelete(&wanted, &plans, compare);
    pthread_rwlock_unlock(&plans_lock);
    free(known);
}

void fft_planned(const void* plan, int precision, int kind, int sign, int rank, const int* n, int count,
                 struct fft_layout in, struct fft_layout out) {
    fft_forget(plan);
    if (plan == NULL || rank < 1 || rank > 3 || count < 1 || (sign != -1 && sign != 1))
        return;
    struct fft_call call = {kind, sign, precision, rank, {1, 1, 1}, count, {0}, {0}};
    for (int i = 0; i < rank; i++)
        call.n[3 - rank + i] = n[i];
    if (fft_size(call.n) < 2 || fft_size(call.n) > (size_t)1 << 30)
        return;
    const int in_place = in.data == out.data;
    call.in = describe(&call, in, kind == FFT_FROM_REAL, in_place);
    call.out = describe(&call, out, kind == FFT_TO_REAL, in_place);
    if (!is_sound(&call.in) || !is_sound(&call.out) || !is_dense(&call, in_place) || (in_place && !lines_up(&call)))
        return;

    struct plan* entry = malloc(sizeof *entry);
    if (entry == NULL)
        return;
    *entry = (struct plan){plan, call};
    pthread_rwlock_wrlock(&plans_lock);
    if (tsearch(entry, &plans, compare) == NULL)
        free(entry);
    pthread_rwlock_unlock(&plans_lock);
}

int fft_recall(struct fft_call* call, const void* plan, void* in, void* out) {
    const struct plan wanted = {.key = plan};
    /* A fork may have left the lock with a thread that is gone. */
    if (pthread_rwlock_tryrdlock(&plans_lock) != 0)
        return 0;
    struct plan** found = (struct plan**)tfind(&wanted, &plans, compare);
    if (found != NULL)
        *call = (*found)->call;
    pthread_rwlock_unlock(&plans_lock);
    if (found == NULL || (in != NULL && (in == out) != (call->in.data == call->out.data)))
        return 0;
    if (in != NULL) {
        call->in.data = in;
        call->out.data = out;
    }
    return 1;
}
