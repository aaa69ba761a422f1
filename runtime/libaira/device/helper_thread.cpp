#include "device/helper_thread.hpp"

#include "device/thread_binding.hpp"

#include <sched.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace aira {

std::thread startHelperThread(std::function<void()> work) {
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    std::thread thread;
    try {
        thread = std::thread([work = std::move(work), unbind = openMpBindsThreads()] {
            if (unbind) {
                cpu_set_t everywhere;
                std::memset(&everywhere, 0xff, sizeof everywhere);
                sched_setaffinity(0, sizeof everywhere, &everywhere);
            }
            work();
        });
    } catch (const std::system_error&) {
        thread = {};
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    return thread;
}

unsigned helperCores() {
    cpu_set_t allowed;
    if (openMpBindsThreads() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return std::max(1U, std::thread::hardware_concurrency());
    return CPU_COUNT(&allowed);
}

} // namespace aira
