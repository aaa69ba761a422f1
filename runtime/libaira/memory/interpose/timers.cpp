/// A program that reads a clock must find that the loops before it have taken their time. `omp_get_wtime` and
/// `std::chrono` come through here too.
#include "memory/interpose/interpose.hpp"
#include "memory/manager.hpp"

namespace aira::memory {

#define AIRA_INTERPOSE_TIMER(name)                                                                                     \
    AIRA_INTERPOSE(long, name, long first, long second) {                                                              \
        if (flags.launchesPending.load(std::memory_order_relaxed) && AIRA_CALLER() != Caller::Runtime)                 \
            finishLaunches();                                                                                          \
        return AIRA_NEXT(name)(first, second);                                                                         \
    }

AIRA_INTERPOSE_TIMER(clock_gettime)
AIRA_INTERPOSE_TIMER(gettimeofday)
AIRA_INTERPOSE_TIMER(time)
AIRA_INTERPOSE_TIMER(timespec_get)
AIRA_INTERPOSE_TIMER(ftime)
AIRA_INTERPOSE_TIMER(clock)
AIRA_INTERPOSE_TIMER(times)
AIRA_INTERPOSE_TIMER(getrusage)

} // namespace aira::memory
