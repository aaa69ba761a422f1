// Each pass writes what it finds; the result compiles, and a second run leaves it alone.
// RUN: rm -rf %t && aira-partition --pass=devices %s -o %t/1
// RUN: grep -A1 '^#pragma aira' %t/1/passes.c | FileCheck %s --check-prefix=DEVICES
// RUN: aira-partition --pass=all %t/1/passes.c -o %t/2 && grep '^#pragma' %t/2/passes.c | FileCheck %s
// RUN: aira-partition --pass=all %t/2/passes.c -o %t/3 && cmp %t/2/passes.c %t/3/passes.c
// RUN: aira-cc -fopenmp -Wall -Werror -c %t/3/passes.c -o %t/passes.o

// A later pass obeys an edit.
// RUN: sed -i 's/^#pragma aira devices(cpu, gpu)/#pragma aira devices(cpu)/' %t/1/passes.c
// RUN: aira-partition --report=text %t/1/passes.c | FileCheck %s --check-prefix=EDITED

// DEVICES:      devices(cpu, gpu)
// DEVICES-NEXT: omp parallel for
// CHECK:      devices(cpu, gpu)
// CHECK-NEXT: interface(t, a)
// CHECK-NEXT: partition(on)
// CHECK-NEXT: discard(t)
// CHECK-NEXT: team(any)
// CHECK-NEXT: omp parallel for
// EDITED: stays on the CPU: '#pragma aira devices' says so
void square(int n, double* a) {
    double t;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        t = a[i];
        a[i] = t * t;
    }
}
