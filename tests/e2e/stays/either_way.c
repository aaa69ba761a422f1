// Constructs that may offload or not, but must give the plain compiler's answer.
#include "../../support/show.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { N = 20 };
static long a[N];

static long twice(long x) {
    return 2 * x;
}

static long square(long x) {
    return x * x;
}

static void functionPointers(void) {
    static long (*table[2])(long) = {twice, square};
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = table[i % 2](i) + (table[i % 2] == square);
    SHOW(a);
}

static long depth(long n) {
    return n < 2 ? n : depth(n - 1) + depth(n - 2);
}

static void recursion(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = depth(i);
    SHOW(a);
}

static int calls(int add) {
    static int count;
    return __sync_add_and_fetch(&count, add);
}

static void staticLocals(void) {
    calls(5);
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        static const int table[3] = {4, 5, 6};
        static int seen[N];
        a[i] = (seen[i] += table[i % 3]);
        calls(1);
    }
    SHOW(a);
    SHOW_INT(calls(0));
}

static void volatileData(void) {
    volatile int scale = 3;
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        volatile long slow = i;
        a[i] = slow * scale;
    }
    SHOW(a);
}

static long sumOf(int count, ...) {
    va_list list;
    long sum = 0;
    va_start(list, count);
    while (count--)
        sum += va_arg(list, int);
    va_end(list);
    return sum;
}

static void variadicCallee(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = sumOf(1 + i % 3, i, 10, 100);
    SHOW(a);
}

static void addressesAsNumbers(void) {
    static long* pointers[N];
    uintptr_t base = (uintptr_t)a;
    int right = 0;
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        *(long*)(base + i * sizeof(long)) = (uintptr_t)&a[i] - base;
        pointers[i] = &a[N - 1 - i];
    }
    for (int i = 0; i < N; i++)
        right += pointers[i] == &a[N - 1 - i];
    SHOW(a);
    SHOW_INT(right);
}

static void strings(void) {
    static const char* words[3] = {"12", "345", "6789"};
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = strlen(words[i % 3]) + atoi(words[i % 3]) + !strcmp(words[i % 3], "345");
    SHOW(a);
}

static void threadLocal(void) {
    static _Thread_local int counter;
#pragma omp parallel for schedule(static)
    for (int i = 0; i < N; i++)
        a[i] = counter++;
    SHOW(a);
}

static void longJump(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        jmp_buf back;
        if (setjmp(back))
            a[i] = -i;
        else
            longjmp(back, 1);
    }
    SHOW(a);
}

int main(void) {
    functionPointers();
    recursion();
    staticLocals();
    volatileData();
    variadicCallee();
    addressesAsNumbers();
    strings();
    threadLocal();
    longJump();
    return 0;
}
