// RUN: rm -rf %t && not aira-partition %s -o %t -- -DBROKEN 2>&1 | FileCheck %s --check-prefix=BROKEN
// RUN: test ! -e %t
// BROKEN: bad_input.c:[[@LINE+15]]:{{[0-9]+}}: error: {{.*}}undeclared
// RUN: not aira-partition --fast %s 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: unknown option '--fast'
// RUN: not aira-partition --report=xml %s 2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: unknown report format 'xml'
// RUN: not aira-partition --report=text %t.c 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: cannot read '{{.*}}.c': No such file
// RUN: not aira-partition %s -o %S 2>&1 | FileCheck %s --check-prefix=OVERWRITE
// OVERWRITE: would overwrite
// RUN: not aira-partition %s -o %t --aira-arch=hopper 2>&1 | FileCheck %s --check-prefix=ARCH
// ARCH: unknown architecture 'hopper'
// RUN: not aira-features 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: no input files
int answer(void) {
#ifdef BROKEN
    return nowhere;
#endif
    return 42;
}
