/* The functions of libc, libm and libgcc that kernels call and that libdevice does not have. */
#include <stddef.h>

static int is_infinite(double real, double imaginary) {
    return __builtin_isinf(real) || __builtin_isinf(imaginary);
}

/* A number of the same direction as a complex infinity, in which a NaN counts for nothing. */
static double direction(double part) {
    return __builtin_copysign(__builtin_isinf(part) ? 1.0 : 0.0, part);
}

static double without_nan(double part) {
    return __builtin_isnan(part) ? __builtin_copysign(0.0, part) : part;
}

/* Compilers multiply in line, and call this only when that gives NaN in both parts (C11, annex G). */
double _Complex __muldc3(double a, double b, double c, double d) {
    const int left = is_infinite(a, b);
    const int right = is_infinite(c, d);
    if (!left && !right && !is_infinite(a * c, b * d) && !is_infinite(a * d, b * c))
        return __builtin_complex(a * c - b * d, a * d + b * c);
    a = left ? direction(a) : without_nan(a);
    b = left ? direction(b) : without_nan(b);
    c = right ? direction(c) : without_nan(c);
    d = right ? direction(d) : without_nan(d);
    return __builtin_complex(__builtin_inf() * (a * c - b * d), __builtin_inf() * (a * d + b * c));
}

float _Complex __mulsc3(float a, float b, float c, float d) {
    return (float _Complex)__muldc3(a, b, c, d);
}

/* Smith's method, which avoids squaring the divisor. */
double _Complex __divdc3(double a, double b, double c, double d) {
    if (c == 0 && d == 0)
        return __builtin_complex(a / c, b / c);
    if (is_infinite(c, d) && __builtin_isfinite(a) && __builtin_isfinite(b))
        return __builtin_complex(0.0 * (a * direction(c) + b * direction(d)),
                                 0.0 * (b * direction(c) - a * direction(d)));
    if (__builtin_fabs(c) < __builtin_fabs(d)) {
        const double ratio = c / d;
        const double scale = c * ratio + d;
        return __builtin_complex((a * ratio + b) / scale, (b * ratio - a) / scale);
    }
    const double ratio = d / c;
    const double scale = d * ratio + c;
    return __builtin_complex((b * ratio + a) / scale, (b - a * ratio) / scale);
}

float _Complex __divsc3(float a, float b, float c, float d) {
    return (float _Complex)__divdc3(a, b, c, d);
}

double cabs(double _Complex z) {
    return __builtin_hypot(__real__ z, __imag__ z);
}
double carg(double _Complex z) {
    return __builtin_atan2(__imag__ z, __real__ z);
}
double _Complex clog(double _Complex z) {
    return __builtin_complex(__builtin_log(cabs(z)), carg(z));
}

double _Complex cexp(double _Complex z) {
    const double size = __builtin_exp(__real__ z);
    return __builtin_complex(size * __builtin_cos(__imag__ z),
                             __imag__ z == 0 ? __imag__ z : size * __builtin_sin(__imag__ z));
}

double _Complex csqrt(double _Complex z) {
    const double large = __builtin_sqrt(0.5 * (cabs(z) + __builtin_fabs(__real__ z)));
    const double small = large == 0 ? 0 : 0.5 * __builtin_fabs(__imag__ z) / large;
    return __builtin_complex(__real__ z >= 0 ? large : small,
                             __builtin_copysign(__real__ z >= 0 ? small : large, __imag__ z));
}

double _Complex csinh(double _Complex z) {
    return __builtin_complex(__builtin_sinh(__real__ z) * __builtin_cos(__imag__ z),
                             __imag__ z == 0 ? __imag__ z : __builtin_cosh(__real__ z) * __builtin_sin(__imag__ z));
}

double _Complex ccosh(double _Complex z) {
    return __builtin_complex(__builtin_cosh(__real__ z) * __builtin_cos(__imag__ z),
                             __imag__ z == 0 ? __imag__ z * __builtin_copysign(1.0, __real__ z)
                                             : __builtin_sinh(__real__ z) * __builtin_sin(__imag__ z));
}

double _Complex csin(double _Complex z) {
    const double _Complex turned = csinh(__builtin_complex(-__imag__ z, __real__ z));
    return __builtin_complex(__imag__ turned, -__real__ turned);
}

double _Complex ccos(double _Complex z) {
    return ccosh(__builtin_complex(-__imag__ z, __real__ z));
}

float _Complex csinhf(float _Complex z) {
    return (float _Complex)csinh(z);
}
float _Complex ccoshf(float _Complex z) {
    return (float _Complex)ccosh(z);
}
float _Complex csinf(float _Complex z) {
    return (float _Complex)csin(z);
}
float _Complex ccosf(float _Complex z) {
    return (float _Complex)ccos(z);
}
float cabsf(float _Complex z) {
    return (float)cabs(z);
}
float cargf(float _Complex z) {
    return (float)carg(z);
}
float _Complex clogf(float _Complex z) {
    return (float _Complex)clog(z);
}
float _Complex cexpf(float _Complex z) {
    return (float _Complex)cexp(z);
}
float _Complex csqrtf(float _Complex z) {
    return (float _Complex)csqrt(z);
}

void sincos(double angle, double* sine, double* cosine) {
    *sine = __builtin_sin(angle);
    *cosine = __builtin_cos(angle);
}

void sincosf(float angle, float* sine, float* cosine) {
    *sine = __builtin_sinf(angle);
    *cosine = __builtin_cosf(angle);
}

double modf(double value, double* whole) {
    *whole = __builtin_trunc(value);
    return __builtin_copysign(__builtin_isinf(value) ? 0 : value - *whole, value);
}

float modff(float value, float* whole) {
    *whole = __builtin_truncf(value);
    return __builtin_copysignf(__builtin_isinf(value) ? 0 : value - *whole, value);
}

double frexp(double value, int* exponent) {
    *exponent = value == 0 || !__builtin_isfinite(value) ? 0 : __builtin_ilogb(value) + 1;
    return __builtin_scalbn(value, -*exponent);
}

float frexpf(float value, int* exponent) {
    return (float)frexp(value, exponent);
}

typedef struct {
    int quot, rem;
} div_t;
typedef struct {
    long quot, rem;
} ldiv_t;

div_t div(int a, int b) {
    return (div_t){a / b, a % b};
}
ldiv_t ldiv(long a, long b) {
    return (ldiv_t){a / b, a % b};
}

/* The sequence of glibc's: 11, 10 and 10 bits from three steps of the C standard's sample generator. */
int rand_r(unsigned* seed) {
    int result = 0;
    for (int step = 0; step < 3; ++step) {
        *seed = *seed * 1103515245U + 12345U;
        result = result << 10 ^ (int)(*seed >> 16 & (step == 0 ? 2047U : 1023U));
    }
    return result;
}

char* strcpy(char* to, const char* from) {
    for (size_t at = 0; (to[at] = from[at]) != 0;)
        ++at;
    return to;
}

char* strchr(const char* text, int wanted) {
    while (*text != 0 && *text != (char)wanted)
        ++text;
    return *text == (char)wanted ? (char*)text : NULL;
}

size_t strlen(const char* text) {
    size_t length = 0;
    while (text[length] != 0)
        ++length;
    return length;
}

int strncmp(const char* a, const char* b, size_t limit) {
    for (size_t at = 0; at < limit; ++at)
        if (a[at] != b[at] || a[at] == 0)
            return (unsigned char)a[at] - (unsigned char)b[at];
    return 0;
}

int strcmp(const char* a, const char* b) {
    return strncmp(a, b, (size_t)-1);
}

int memcmp(const void* a, const void* b, size_t size) {
    for (size_t at = 0; at < size; ++at)
        if (((const unsigned char*)a)[at] != ((const unsigned char*)b)[at])
            return ((const unsigned char*)a)[at] - ((const unsigned char*)b)[at];
    return 0;
}
