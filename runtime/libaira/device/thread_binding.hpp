#pragma once

#include <strings.h>

#include <cstdlib>

namespace aira {

/// OpenMP then ties each thread to a place, the first among them, whose mask says nothing of the process's.
inline bool openMpBindsThreads() {
    const char* bind = std::getenv("OMP_PROC_BIND");
    if (bind != nullptr)
        return strcasecmp(bind, "false") != 0;
    return std::getenv("OMP_PLACES") != nullptr || std::getenv("GOMP_CPU_AFFINITY") != nullptr;
}

} // namespace aira
