/* The BLAS functions that are intercepted, declared so that one wrapper suits 32-bit and 64-bit integers alike.
 * Fortran's come by pointer. C's take a register or a stack slot of 64 bits either way. */
#ifndef AIRA_BLAS_FUNCTIONS_H
#define AIRA_BLAS_FUNCTIONS_H

/* `Scalar` is how CBLAS passes alpha and beta. The lengths are those that Fortran hides. */
#define AIRA_DECLARE_BLAS(p, Scalar)                                                                                   \
    void p##gemm_(const char* transa, const char* transb, const void* m, const void* n, const void* k,                 \
                  const void* alpha, const void* A, const void* lda, const void* B, const void* ldb, const void* beta, \
                  void* C, const void* ldc, long length1, long length2);                                               \
    void p##syrk_(const char* uplo, const char* trans, const void* n, const void* k, const void* alpha, const void* A, \
                  const void* lda, const void* beta, void* C, const void* ldc, long length1, long length2);            \
    void p##trsm_(const char* side, const char* uplo, const char* trans, const char* diag, const void* m,              \
                  const void* n, const void* alpha, const void* A, const void* lda, void* B, const void* ldb,          \
                  long length1, long length2, long length3, long length4);                                             \
    void p##gemv_(const char* trans, const void* m, const void* n, const void* alpha, const void* A, const void* lda,  \
                  const void* x, const void* incx, const void* beta, void* y, const void* incy, long length1);         \
    void cblas_##p##gemm(int layout, int transa, int transb, long m, long n, long k, Scalar alpha, const void* A,      \
                         long lda, const void* B, long ldb, Scalar beta, void* C, long ldc);                           \
    void cblas_##p##syrk(int layout, int uplo, int trans, long n, long k, Scalar alpha, const void* A, long lda,       \
                         Scalar beta, void* C, long ldc);                                                              \
    void cblas_##p##trsm(int layout, int side, int uplo, int trans, int diag, long m, long n, Scalar alpha,            \
                         const void* A, long lda, void* B, long ldb);                                                  \
    void cblas_##p##gemv(int layout, int trans, long m, long n, Scalar alpha, const void* A, long lda, const void* x,  \
                         long incx, Scalar beta, void* y, long incy);

AIRA_DECLARE_BLAS(s, float)
AIRA_DECLARE_BLAS(d, double)
AIRA_DECLARE_BLAS(c, const void*)
AIRA_DECLARE_BLAS(z, const void*)

#endif
