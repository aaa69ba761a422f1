// RUN: clang -O2 -fprofile-instr-generate %s -o %t
// RUN: env LLVM_PROFILE_FILE=%t.profraw %t && llvm-profdata merge %t.profraw -o %t.profdata
// RUN: aira-features --profile=%t.profdata %s -- -O2 | FileCheck %s
// RUN: not aira-features --profile=%s %s 2>&1 | FileCheck %s --check-prefix=BAD

// One iteration in ten stores.
// CHECK: "store_ops": 0.{{099|100}}
// BAD: cannot read the profile '{{.*}}profile.c'
int marks[10000];

int main(void) {
#pragma omp parallel for
    for (int i = 0; i < 10000; i++)
        if (i % 10 == 3)
            marks[i] = i;
    return marks[3] != 3;
}
