// RUN: rm -rf %t && aira-partition %s -o %t -- -O2
// RUN: FileCheck %s < %t/device/lanes.c.ptx

// Another iteration may set the flag at any moment, so all lanes must go by what one of them saw.
void untilDone(float* rows, int* done, int n) {
    // CHECK: .entry aira_lanes_c_[[@LINE+3]]
    // CHECK: shfl.sync
    // CHECK: st.global.f32
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (*done)
            continue;
        for (int j = 0; j < n; j++)
            rows[i * n + j] *= 2;
        if (rows[i * n] > 9)
            *done = 1;
    }
}
