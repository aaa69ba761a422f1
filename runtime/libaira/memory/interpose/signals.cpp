/// Keeps SIGSEGV ours and deliverable: a thread that faults while it is blocked is killed.
#include "memory/deferred_signals.hpp"
#include "memory/faults.hpp"
#include "memory/interpose/interpose.hpp"

namespace aira::memory {
namespace {

using Handler = void (*)(int);

bool isOurs(Caller caller) {
    return caller != Caller::Runtime && interposedFirst;
}

const sigset_t* withoutFaults(Caller caller, const sigset_t* set, sigset_t& copy) {
    if (set == nullptr || !isOurs(caller))
        return set;
    copy = *set;
    sigdelset(&copy, SIGSEGV);
    return &copy;
}

void noteHandler(int signal, Handler handler) {
    if (handler != SIG_DFL && handler != SIG_IGN && signal != SIGSEGV)
        programHandlesSignals = true;
}

Handler exchangeFaultHandler(Handler handler, unsigned actionFlags) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(actionFlags);
    return exchangeFaultAction(&action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

} // namespace

AIRA_INTERPOSE(int, sigaction, int signal, const struct sigaction* action, struct sigaction* previous) {
    if (!isOurs(AIRA_CALLER()))
        return AIRA_NEXT(sigaction)(signal, action, previous);
    if (signal == SIGSEGV)
        return exchangeFaultAction(action, previous);
    struct sigaction copy{};
    if (action != nullptr) {
        copy = *action;
        sigdelset(&copy.sa_mask, SIGSEGV);
        noteHandler(signal, copy.sa_handler);
    }
    return AIRA_NEXT(sigaction)(signal, action != nullptr ? &copy : nullptr, previous);
}

#define AIRA_INTERPOSE_SIGNAL(name, actionFlags)                                                                       \
    AIRA_INTERPOSE(Handler, name, int number, Handler handler) {                                                       \
        if (number == SIGSEGV && isOurs(AIRA_CALLER()))                                                                \
            return exchangeFaultHandler(handler, actionFlags);                                                         \
        noteHandler(number, handler);                                                                                  \
        return AIRA_NEXT(name)(number, handler);                                                                       \
    }
AIRA_INTERPOSE_SIGNAL(signal, SA_RESTART)
AIRA_INTERPOSE_SIGNAL(bsd_signal, SA_RESTART)
AIRA_INTERPOSE_SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
AIRA_INTERPOSE_SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER) // what `signal` is in strict ISO C

AIRA_INTERPOSE(int, sigprocmask, int how, const sigset_t* set, sigset_t* previous) {
    sigset_t copy;
    return AIRA_NEXT(sigprocmask)(how, withoutFaults(AIRA_CALLER(), set, copy), previous);
}

AIRA_INTERPOSE(int, pthread_sigmask, int how, const sigset_t* set, sigset_t* previous) {
    sigset_t copy;
    return AIRA_NEXT(pthread_sigmask)(how, withoutFaults(AIRA_CALLER(), set, copy), previous);
}

AIRA_INTERPOSE(int, sigsuspend, const sigset_t* set) {
    sigset_t copy;
    return AIRA_NEXT(sigsuspend)(withoutFaults(AIRA_CALLER(), set, copy));
}

} // namespace aira::memory
