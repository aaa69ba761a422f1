#include "memory/faults.hpp"

#include "memory/manager.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <utility>

namespace aira::memory {
namespace {

constexpr std::size_t kServiceStackBytes = kMiB;
constexpr greg_t kFaultWasWrite = 2; // in the error code of an x86 page fault

// These are guarded by the memory lock.
bool handlerInstalled = false;
struct sigaction programAction{};
void* serviceStack = nullptr;
ucontext_t serviceContext;
ucontext_t faultingContext;

struct Fault {
    Address address = 0;
    std::uint64_t epoch = 0;
    bool write = false;

    bool operator==(const Fault&) const = default;
};

Fault faultInService;
AIRA_THREAD_LOCAL Fault lastUnexplained;

void bringWindowHome() {
    Manager& manager = *heldManager();
    const Fault& fault = faultInService;
    const std::optional<Location> location = manager.space.locate(fault.address);
    const ObjectId object = location ? location->area.id : 0;
    FaultWindows& windows = fault.write ? manager.writeWindows : manager.readWindows;
    const Range bounds = location ? location->object : Range{};
    const Range usual = windows.choose(fault.address, bounds);
    const auto [window, write] =
        manager.revisits.fault(manager.link.faultingInstruction, fault.address, bounds, usual, fault.write)
            .value_or(Revisits::Guess{usual, fault.write});
    // Waiting first keeps the kernel's time out of what the copy is said to cost.
    if (!manager.residency.states().within({window}, Residency::State::Device).empty())
        manager.finishLaunches();
    if (write)
        manager.residency.reclaim(window, CopyCause::HostTouch, object);
    else
        manager.residency.fetch(window, CopyCause::HostTouch, object);
}

/// The driver needs more stack than a signal stack or a small thread has.
void onServiceStack(void (*work)()) {
    if (serviceStack == nullptr || getcontext(&serviceContext) != 0)
        return work();
    serviceContext.uc_stack = {.ss_sp = serviceStack, .ss_flags = 0, .ss_size = kServiceStackBytes};
    serviceContext.uc_link = &faultingContext;
    makecontext(&serviceContext, work, 0);
    swapcontext(&faultingContext, &serviceContext);
}

/// Returns whether the instruction should be tried again.
bool serve(Manager& manager, Address address, bool write) {
    const auto* run = manager.residency.states().find(address);
    if (run == nullptr || (run->value == Residency::State::Shared && !write)) {
        // Another thread may have opened the page since. The fault is real if it comes again with nothing changed.
        const Fault fault{address, manager.residency.epoch()};
        if (std::exchange(lastUnexplained, fault) != fault)
            return true;
        if (run == nullptr)
            return false;
        write = true; // some sandboxes do not say so
    }
    faultInService = {.address = address, .write = write};
    onServiceStack(bringWindowHome);
    return true;
}

/// Takes the program's action for one signal.
struct sigaction claimProgramAction() {
    const struct sigaction action = programAction;
    if ((action.sa_flags & SA_RESETHAND) != 0)
        programAction = {};
    return action;
}

void carryOut(const struct sigaction& action, siginfo_t* info, ucontext_t* context) {
    const bool sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && sent)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        // The instruction faults again, so a core dump shows the real cause.
        const struct sigaction byDefault{};
        sigaction(SIGSEGV, &byDefault, nullptr);
        if (sent)
            raise(SIGSEGV);
        return;
    }
    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
    sigdelset(&mask, SIGSEGV); // the handler may read resident data too
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    if ((action.sa_flags & SA_SIGINFO) != 0)
        action.sa_sigaction(SIGSEGV, info, context);
    else
        action.sa_handler(SIGSEGV);
}

void onFault(int /*signal*/, siginfo_t* info, void* untypedContext) {
    auto* context = static_cast<ucontext_t*>(untypedContext);
    struct sigaction action{};
    if (Manager* held = heldManager()) {
        // An emulated kernel, or its write to read-only memory being stored. No handler may run with the lock held.
        if (info->si_code > 0)
            held->link.device->claimFault();
    } else {
        const Locked manager;
        const bool write = (context->uc_mcontext.gregs[REG_ERR] & kFaultWasWrite) != 0;
        manager->link.faultingInstruction = context->uc_mcontext.gregs[REG_RIP];
        const bool served = info->si_code > 0 && serve(*manager, addressOf(info->si_addr), write);
        manager->link.faultingInstruction = 0;
        if (served)
            return;
        action = claimProgramAction();
    }
    carryOut(action, info, context);
}

} // namespace

void installFaultHandler() {
    if (std::exchange(handlerInstalled, true))
        return;
    void* stack =
        mmap(nullptr, kServiceStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    serviceStack = stack != MAP_FAILED ? stack : nullptr;

    struct sigaction action{};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART; // on a signal stack, the program can catch an overflow
    sigfillset(&action.sa_mask);
    sigaction(SIGSEGV, &action, &programAction);
}

int exchangeFaultAction(const struct sigaction* action, struct sigaction* previous) {
    // The program's structures can be on resident pages, so they are touched only without the lock.
    const std::optional<struct sigaction> wanted = action != nullptr ? std::optional(*action) : std::nullopt;
    struct sigaction old{};
    int result = 0;
    {
        const Locked manager;
        if (handlerInstalled)
            old = std::exchange(programAction, wanted.value_or(programAction));
        else
            result = sigaction(SIGSEGV, wanted ? &*wanted : nullptr, &old);
    }
    if (previous != nullptr)
        *previous = old;
    return result;
}

} // namespace aira::memory
