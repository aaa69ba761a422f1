// What only GCC can read still gets a report, and still builds.
// RUN: aira-partition --host-compiler=gcc --report=text %s | FileCheck %s
// RUN: rm -rf %t && aira-partition --host-compiler=gcc %s -o %t
// RUN: gcc -fopenmp %t/*.c $(pkg-config --cflags --libs aira) -o %t/program && %t/program

int cells[4];

int main(void) {
    int twice(int value) {
        return 2 * value;
    }
    // CHECK: unreadable.c:[[@LINE+1]]: stays on the CPU: Clang cannot read its file: {{.*}}not allowed here
#pragma omp parallel for
    for (int i = 0; i < 4; i++)
        cells[i] = twice(i);
    return cells[3] != 6;
}
