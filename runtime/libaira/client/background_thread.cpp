#include "client/background_thread.hpp"

#include <pthread.h>

#include <csignal>

namespace aira::client {

bool startBackgroundThread(void* (*body)(void*)) {
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    const bool started = pthread_create(&thread, nullptr, body, nullptr) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    if (started)
        pthread_detach(thread);
    return started;
}

} // namespace aira::client
