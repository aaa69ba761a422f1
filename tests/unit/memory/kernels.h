#ifndef AIRA_TESTS_MEMORY_KERNELS_H
#define AIRA_TESTS_MEMORY_KERNELS_H

#include <aira/image.h>

struct parameters {
    struct aira_launch_header header;
    uint64_t to;
    uint64_t from;
    uint64_t value;
};

#endif
