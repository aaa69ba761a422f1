#define _GNU_SOURCE
#include "blas/blas.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <string.h>

int blas_probe(void* library, const char* symbol) {
    if (strstr(symbol, "64") != NULL)
        return 1;
    int (*largest)(const void*, const double*, const void*) = NULL;
    *(void**)&largest = library != NULL ? dlsym(library, "idamax_") : NULL;
    /* Two elements if its integers are narrow, and a negative number of them if they are wide. */
    const long count = (long)0xffffffff00000002UL;
    const long step = 1;
    const double values[] = {1, 2};
    return largest != NULL && largest(&count, values, &step) == 0;
}

double blas_host_rate(void) {
    cpu_set_t allowed;
    static int cores;
    if (__atomic_load_n(&cores, __ATOMIC_RELAXED) == 0)
        __atomic_store_n(&cores, sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1,
                         __ATOMIC_RELAXED);
    return 30e9 * __atomic_load_n(&cores, __ATOMIC_RELAXED);
}

/* The option's letter among `letters`, which CBLAS numbers from `first`; 0 if it is none of them. */
static inline char letter_of(int layout, int option, int first, const char* letters) {
    for (int i = 0; letters[i] != 0; i++)
        if (layout != 0 ? option == first + i : (option & ~0x20) == letters[i])
            return letters[i];
    return 0;
}

static inline char transposition(char type, int layout, int option) {
    const char letter = letter_of(layout, option, 111, "NTC");
    return letter == 'C' && !blas_is_complex(type) ? 'T' : letter;
}

int blas_transposition_number(char letter) {
    return letter == 'N' ? 111 : letter == 'T' ? 112 : 113;
}

/* One of two letters, and the other one for a matrix that is stored by rows. */
static inline char mirrored(int layout, int option, int first, const char* letters) {
    const char letter = letter_of(layout, option, first, letters);
    return layout == BLAS_BY_ROWS && letter != 0 ? letters[letter == letters[0]] : letter;
}

static inline void read_scalar(char type, union blas_scalar* to, const void* from) {
    to->d[0] = to->d[1] = 0;
    if (type == 's')
        memcpy(to, from, 4);
    else if (type == 'z')
        memcpy(to, from, 16);
    else
        memcpy(to, from, 8);
}

static inline int fits(long value, long least) {
    return value >= least && value <= INT_MAX;
}

/* With an alpha of 0 the standard reads neither A nor B, which is left to the library. */
static inline int finish(struct blas_call* call, int layout, const void* alpha, const void* beta) {
    if ((layout != 0 && layout != BLAS_BY_ROWS && layout != BLAS_BY_COLUMNS) || !fits(call->m, 1) ||
        !fits(call->n, 1) || !fits(call->k, 1) || call->transa == 0 || call->a == NULL || call->c == NULL)
        return 0;
    read_scalar(call->type, &call->alpha, alpha);
    read_scalar(call->type, &call->beta, beta);
    return !blas_is_zero(call->type, &call->alpha);
}

int blas_gemm(struct blas_call* call, char type, int layout, int transa, int transb, long m, long n, long k,
              const void* alpha, const void* a, long lda, const void* b, long ldb, const void* beta, void* c,
              long ldc) {
    /* By rows, it is the product of the transposes in the other order. */
    const int swap = layout == BLAS_BY_ROWS;
    *call = (struct blas_call){.type = type,
                               .transa = transposition(type, layout, swap ? transb : transa),
                               .transb = transposition(type, layout, swap ? transa : transb),
                               .m = swap ? n : m,
                               .n = swap ? m : n,
                               .k = k,
                               .a = swap ? b : a,
                               .b = swap ? a : b,
                               .c = c,
                               .lda = swap ? ldb : lda,
                               .ldb = swap ? lda : ldb,
                               .ldc = ldc};
    return call->transb != 0 && call->b != NULL && fits(call->lda, call->transa == 'N' ? call->m : k) &&
           fits(call->ldb, call->transb == 'N' ? k : call->n) && fits(ldc, call->m) &&
           finish(call, layout, alpha, beta);
}

int blas_syrk(struct blas_call* call, char type, int layout, int uplo, int trans, long n, long k, const void* alpha,
              const void* a, long lda, const void* beta, void* c, long ldc) {
    const char letter = transposition(type, layout, trans);
    *call = (struct blas_call){.type = type,
                               .transa = (letter == 'N') != (layout == BLAS_BY_ROWS) ? 'N' : 'T',
                               .uplo = mirrored(layout, uplo, 121, "UL"),
                               .m = n,
                               .n = n,
                               .k = k,
                               .a = a,
                               .c = c,
                               .lda = lda,
                               .ldc = ldc};
    return letter != 0 && letter != 'C' && call->uplo != 0 && fits(lda, call->transa == 'N' ? n : k) && fits(ldc, n) &&
           finish(call, layout, alpha, beta);
}

int blas_trsm(struct blas_call* call, char type, int layout, int side, int uplo, int trans, int diag, long m, long n,
              const void* alpha, const void* a, long lda, void* b, long ldb) {
    const int swap = layout == BLAS_BY_ROWS;
    *call = (struct blas_call){.type = type,
                               .transa = transposition(type, layout, trans),
                               .uplo = mirrored(layout, uplo, 121, "UL"),
                               .side = mirrored(layout, side, 141, "LR"),
                               .diag = letter_of(layout, diag, 131, "NU"),
                               .m = swap ? n : m,
                               .n = swap ? m : n,
                               .a = a,
                               .c = b,
                               .lda = lda,
                               .ldc = ldb};
    call->k = call->side == 'L' ? call->m : call->n;
    return call->uplo != 0 && call->side != 0 && call->diag != 0 && fits(lda, call->k) && fits(ldb, call->m) &&
           finish(call, layout, alpha, alpha);
}

int blas_gemv(struct blas_call* call, char type, int layout, int trans, long m, long n, const void* alpha,
              const void* a, long lda, const void* x, long incx, const void* beta, void* y, long incy) {
    const int swap = layout == BLAS_BY_ROWS;
    const char letter = transposition(type, layout, trans);
    /* By columns there is no way to ask for the conjugate alone. */
    const char swapped = letter == 'N' ? 'T' : letter == 'T' ? 'N' : 0;
    *call = (struct blas_call){.type = type,
                               .transa = swap ? swapped : letter,
                               .m = swap ? n : m,
                               .n = swap ? m : n,
                               .k = 1,
                               .a = a,
                               .b = x,
                               .c = y,
                               .lda = lda,
                               .ldb = incx,
                               .ldc = incy};
    return x != NULL && fits(lda, call->m) && incx != 0 && fits(incx, -INT_MAX) && incy != 0 && fits(incy, -INT_MAX) &&
           finish(call, layout, alpha, beta);
}

void blas_narrow_gemm(struct blas_call* call, int extent, size_t first, size_t count) {
    const long bytes = blas_element(call->type) * (long)first;
    if (extent == 0) {
        call->n = (long)count;
        call->b += bytes * (call->transb == 'N' ? call->ldb : 1);
        call->c += bytes * call->ldc;
    } else if (extent == 1) {
        call->m = (long)count;
        call->a += bytes * (call->transa == 'N' ? 1 : call->lda);
        call->c += bytes;
    } else {
        call->k = (long)count;
        call->a += bytes * (call->transa == 'N' ? call->lda : 1);
        call->b += bytes * (call->transb == 'N' ? 1 : call->ldb);
        if (first > 0) /* it adds to what the parts before it left */
            call->beta =
                call->type == 's' || call->type == 'c' ? (union blas_scalar){.s = {1}} : (union blas_scalar){.d = {1}};
    }
}
