// RUN: not aira-cc -fopenmp -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not aira-cc -fopenmp -DEXPRESSIONS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NAMES

#ifndef EXPRESSIONS
// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: expected component(NAME) or variant(NAME) first
#pragma aira reads(x[n])
void f0(int n, float* x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: unknown clause 'when'; the clauses here are component,
#pragma aira component(c) when(n)
void f1(int n) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: expected ']' in 'reads'
#pragma aira component(c) reads(x[n)
void f2(int n, float* x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: 'reads' takes operands such as {{.*}}, not 'x + 1'
#pragma aira component(c) reads(x + 1)
void f3(float* x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: the operand 'x' is named twice
#pragma aira component(c) reads(x) overwrites(x)
void f4(float* x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: 'x' is in none of 'reads', 'overwrites' and 'updates'
#pragma aira component(c)
void f5(float* x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: the operand 'y' is not one of the arguments
#pragma aira component(c) reads(x, y)
void f6(float* x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: 'n' is passed by value
#pragma aira component(c) updates(n)
void f7(int n) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: 'x' leads to pointers or code
#pragma aira component(c) reads(x[2][2])
void f8(float** x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: 'x' is neither a pointer nor a number of at most 64 bits
#pragma aira component(c)
void f9(long double x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: the function must return void
#pragma aira component(c)
int f10(void) {
    return 0;
}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: the function must be a plain one
#pragma aira component(c)
void f11(int n, ...) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: expected a function's definition or 'omp parallel' after it
#pragma aira component(c)
void f12(void);

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: every part of a divided call would write 'sum'
#pragma aira component(c) reads(x[n]) updates(sum) divide(n)
void f13(int n, float* x, float* sum) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: to be divided, 'n' must be all of the first extent of 'x'
#pragma aira component(c) reads(x[n + 1]) divide(n)
void f14(int n, float* x) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: 'divide' must name an integer parameter
#pragma aira component(c) divide(n)
void f15(float n) {}

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: unknown device 'fpga'
#pragma aira variant(c, fpga)
void f16(void);

// CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: a variant for a device takes one more parameter
#pragma aira variant(c, gpu)
void f17(int n, float* x);

void regions(int n, int unused, float* x) {
    // CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: a region needs 'arguments'
#pragma aira component(c) updates(x[n])
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i]++;

    // CHECK: components.c:[[@LINE+1]]:1: error: #pragma aira: the region uses no variable 'i' from outside it
#pragma aira component(c) arguments(i)
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i]++;
}

#else
// NAMES: components.c:[[@LINE+1]]:1: error: #pragma aira: use of undeclared identifier 'length'
#pragma aira component(c) reads(x[length])
void marked(int n, float* x) {}

// NAMES: components.c:[[@LINE+1]]:1: error: #pragma aira: use of undeclared identifier 'size'
#pragma aira variant(c) when(size > 1)
void variant(int n, float* x);
#endif
