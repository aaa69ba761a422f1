// RUN: rm -rf "%t dir" && aira-partition %s %S/inputs/scale.c -o "%t dir" -- -O2 -Dsize=300
// RUN: cc -fopenmp -O2 -Dsize=300 -Wall -Wno-comment -Werror "%t dir"/*.c $(pkg-config --cflags --libs aira) -lm -o %t
// RUN: rm -f %t.trace && env AIRA_DEVICE=emu AIRA_TRACE=%t.trace %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=TRACE < %t.trace
// RUN: FileCheck %s --check-prefix=PTX < "%t dir"/device/source_to_source.c.ptx

// The same through a compilation database.
// RUN: rm -rf %t.build && mkdir %t.build
// RUN: echo '[{"directory": "%S", "file": "source_to_source.c", "command": "cc -Dsize=9 -c source_to_source.c"},' \
// RUN:      ' {"directory": "%S/inputs", "file": "scale.c", "command": "cc -c scale.c -o scale.o"}]' \
// RUN:      > %t.build/compile_commands.json
// RUN: aira-partition -p %t.build --report=text | FileCheck %s --check-prefix=REPORT
#include "inputs/scale.h"

#include <stdio.h>

int main(void) {
    double sum = 0;
    // TRACE: "kernel":"source_to_source.c:[[@LINE+3]]","device":"emu"
    // PTX: .entry aira_source_to_source_c_[[@LINE+2]]
    // REPORT: source_to_source.c:[[@LINE+1]]: offloads: {{.*}} reads factors; returns sum
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < size; i++)
        sum += scale(i);
    // CHECK: 89900
    printf("%g\n", sum);
    return 0;
}
