/* A BLAS call as back ends see it: by columns, whichever interface and layout the program used, and known to be valid.
 * The operands are A, B and C in that order; gemv has x and y for the last two, and trsm has its B in place of C. */
#ifndef AIRA_BLAS_H
#define AIRA_BLAS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

union blas_scalar {
    float s[2];
    double d[2];
};

struct blas_call {
    union blas_scalar alpha __attribute__((aligned(16)));
    union blas_scalar beta;
    char type;           /* s, d, c or z */
    char transa, transb; /* N, T or, where it is complex, C */
    char uplo, side, diag;
    long m, n, k;
    const char *a, *b;
    char* c;
    long lda, ldb, ldc; /* for gemv, the last two are the increments */
};

static inline int blas_is_complex(char type) {
    return type == 'c' || type == 'z';
}

static inline long blas_element(char type) {
    return (type == 's' || type == 'c' ? 4L : 8L) * (blas_is_complex(type) ? 2 : 1);
}

static inline int blas_is_zero(char type, const union blas_scalar* x) {
    return type == 's' || type == 'c' ? x->s[0] == 0 && x->s[1] == 0 : x->d[0] == 0 && x->d[1] == 0;
}

/* The rest is for the wrappers. */

/* Whether a library's integers have 64 bits. */
int blas_probe(void* library, const char* symbol);

static inline long blas_by_pointer(int wide, const void* value) {
    return wide ? *(const long*)value : *(const int*)value;
}

static inline long blas_by_value(int wide, long value) {
    return wide ? value : (int)value;
}

/* Each fills in `call`, and says whether it is valid and has something to do. Options are Fortran's letters or CBLAS's
 * numbers; `layout` is CBLAS's, and 0 for Fortran. */
int blas_gemm(struct blas_call* call, char type, int layout, int transa, int transb, long m, long n, long k,
              const void* alpha, const void* a, long lda, const void* b, long ldb, const void* beta, void* c, long ldc);
int blas_syrk(struct blas_call* call, char type, int layout, int uplo, int trans, long n, long k, const void* alpha,
              const void* a, long lda, const void* beta, void* c, long ldc);
int blas_trsm(struct blas_call* call, char type, int layout, int side, int uplo, int trans, int diag, long m, long n,
              const void* alpha, const void* a, long lda, void* b, long ldb);
int blas_gemv(struct blas_call* call, char type, int layout, int trans, long m, long n, const void* alpha,
              const void* a, long lda, const void* x, long incx, const void* beta, void* y, long incy);

/* The extents are n, m and k. */
void blas_narrow_gemm(struct blas_call* call, int extent, size_t first, size_t count);

enum { BLAS_BY_ROWS = 101, BLAS_BY_COLUMNS = 102 };
int blas_transposition_number(char letter);

/* A first guess at the program's own library, in operations a second. */
double blas_host_rate(void);

#ifdef __cplusplus
}
#endif

#endif
