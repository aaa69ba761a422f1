// RUN: rm -rf %t && aira-partition %s -o %t -- -O2
// RUN: FileCheck %s < %t/device/byte_sums.c.ptx
#include <stdlib.h>

void distances(long count, const unsigned char* a, const unsigned char* b, int* sums) {
    // CHECK: .entry aira_byte_sums_c_[[@LINE+3]]
    // CHECK-NOT: ld.global.nc.u8
    // CHECK: vabsdiff4
#pragma omp parallel for
    for (long i = 0; i < count; i++) {
        int sum = 0;
        for (int k = 0; k < 8; k++)
            sum += abs(a[i + k] - b[k + 3 * i]);
        sums[i] = sum;
    }
}

void products(long count, const signed char (*a)[4], const signed char (*b)[4], int* sums) {
    // CHECK: .entry aira_byte_sums_c_[[@LINE+3]]
    // CHECK-NOT: ld.global.nc.{{.}}8
    // CHECK: dp4a.s32.s32
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        sums[i] = a[i][0] * b[i][0] + a[i][1] * b[i][1] + a[i][2] * b[i][2] + a[i][3] * b[i][3];
}
