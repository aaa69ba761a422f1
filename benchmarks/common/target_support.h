/// What the `omp target` versions share.
///
/// GCC runs an OpenMP thread as a whole warp and uses its lanes only for `simd`, so every loop in them asks for both.
#pragma once

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/// Starts the device, outside the kernel time, and ends the program if there is none: libgomp would quietly use the
/// host, and its time would pass for the GPU's. OMP_TARGET_OFFLOAD=disabled asks for the host, as the tests do.
static inline void requireDevice(void) {
    int onHost = 1;
#pragma omp target map(from : onHost)
    onHost = omp_is_initial_device();
    const char* offload = getenv("OMP_TARGET_OFFLOAD");
    if (onHost && !(offload && strcasecmp(offload, "disabled") == 0)) {
        fputs("OpenMP found no device to offload to\n", stderr);
        exit(2);
    }
}
