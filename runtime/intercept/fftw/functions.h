/* The FFTW functions that are intercepted. Plans and arrays are only ever pointers here. */
#ifndef AIRA_FFTW_FUNCTIONS_H
#define AIRA_FFTW_FUNCTIONS_H

/* `...` is the sign, where the kind has one, and the flags. */
#define AIRA_DECLARE_PLANNERS(p, kind, ...)                                                                            \
    void* p##_plan_##kind##_1d(int n0, void* in, void* out, __VA_ARGS__);                                              \
    void* p##_plan_##kind##_2d(int n0, int n1, void* in, void* out, __VA_ARGS__);                                      \
    void* p##_plan_##kind##_3d(int n0, int n1, int n2, void* in, void* out, __VA_ARGS__);                              \
    void* p##_plan_##kind(int rank, const int* n, void* in, void* out, __VA_ARGS__);                                   \
    void* p##_plan_many_##kind(int rank, const int* n, int howmany, void* in, const int* inembed, int istride,         \
                               int idist, void* out, const int* onembed, int ostride, int odist, __VA_ARGS__);         \
    void p##_execute_##kind(void* plan, void* in, void* out);

#define AIRA_DECLARE_FFTW(p)                                                                                           \
    AIRA_DECLARE_PLANNERS(p, dft, int sign, unsigned flags)                                                            \
    AIRA_DECLARE_PLANNERS(p, dft_r2c, unsigned flags)                                                                  \
    AIRA_DECLARE_PLANNERS(p, dft_c2r, unsigned flags)                                                                  \
    void p##_execute(void* plan);                                                                                      \
    void p##_destroy_plan(void* plan);

AIRA_DECLARE_FFTW(fftw)
AIRA_DECLARE_FFTW(fftwf)

#endif
