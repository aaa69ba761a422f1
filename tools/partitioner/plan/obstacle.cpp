#include "plan/obstacle.hpp"

#include <algorithm>
#include <array>

namespace aira {
namespace {

struct Wording {
    Cause cause;
    std::string_view code;
    std::string_view reason; ///< '%' stands for the subject.
    std::string_view advice;
};

constexpr auto kWordings = std::to_array<Wording>({
    {Cause::Directed, "directed", "'#pragma aira %' says so", "change the pragma, or remove it"},
    {Cause::NoLoop, "no-loop", "it holds no worksharing loop, so its work belongs to each thread",
     "share the work with 'omp for'"},
    {Cause::Construct, "construct", "it uses the OpenMP construct '%', which needs the host's threads", ""},
    {Cause::Clause, "clause", "devices do not support its clause %", ""},
    {Cause::LoopForm, "loop-form", "its iterations cannot be counted beforehand: %", ""},
    {Cause::SideEffect, "side-effect", "the stub would have to evaluate '%' twice, and that may have side effects",
     "compute it into a variable before the directive"},
    {Cause::Macro, "macro", "it is spelled by a macro or an included file that cannot be rewritten",
     "write the directive and its loop out"},
    {Cause::Flag, "flag", "device code cannot follow the flag %", ""},
    {Cause::Unreadable, "unreadable", "Clang cannot read its file: %", ""},
    {Cause::Unused, "unused", "nothing in this file uses or instantiates the code round it", ""},
    {Cause::Errno, "errno", "it calls %(), and the program looks at the errno or floating-point flags that this sets",
     "test the values with isnan() or isinf() instead"},
    {Cause::EvaluationOrder, "evaluation-order",
     "its result depends on the order in which the parts of an expression change '%', and compilers differ on that",
     "evaluate the parts in statements of their own"},
    {Cause::Dialect, "dialect", "its file uses %, which GCC and Clang read differently", ""},
    {Cause::HostCall, "host-call", "it calls %(), which only the host can run", ""},
    {Cause::InputOutput, "input-output", "it calls %(), which does I/O, other than on an error path",
     "collect the values in an array, and print them after the loop"},
    {Cause::HostState, "host-state", "it calls %(), whose state lives on the host",
     "derive the value from the iteration number, or compute it before the loop"},
    {Cause::Allocation, "allocation", "it calls %() for memory that may outlive an iteration",
     "allocate before the loop"},
    {Cause::MissingBody, "missing-body", "it calls %(), whose definition is not among the files that AIRA compiled",
     "compile its file with aira-cc and -fopenmp too, or name that file in the same report"},
    {Cause::IndirectCall, "indirect-call", "it calls through a function pointer or a virtual function",
     "call the function by name"},
    {Cause::Recursion, "recursion", "it calls %(), which is recursive", "turn the recursion into a loop"},
    {Cause::Synchronisation, "synchronisation", "it uses %, which needs the host's threads", ""},
    {Cause::SpinWait, "spin-wait", "it may spin-wait for another iteration, which a device need not be running", ""},
    {Cause::Critical, "critical", "its critical section does more than add up values or keep a minimum or maximum",
     "use 'omp atomic' or a reduction"},
    {Cause::Type, "type", "it computes with %, which devices do not have", "use double or a 64-bit integer"},
    {Cause::Volatile, "volatile", "it accesses volatile memory", ""},
    {Cause::Assembly, "assembly", "it uses %, which is specific to the CPU", ""},
    {Cause::StaticLocal, "static-local", "it uses '%', a static local variable of a function that it calls",
     "make the variable const, or move it to file scope"},
    {Cause::ThreadLocal, "thread-local", "it uses the value of '%', a threadprivate or thread-local variable", ""},
    {Cause::Carried, "carried", "the private variable '%' carries a value from one iteration to the next",
     "set it at the start of each iteration"},
    {Cause::LeftInThread, "left-in-thread", "each thread goes on to use what its own iterations left in '%'",
     "use a reduction, or merge the threads' values in a critical section"},
    {Cause::Race, "race", "its iterations read and write the shared '%' without synchronisation",
     "make it private or a reduction, or use 'omp atomic'"},
    {Cause::ReductionMisuse, "reduction-misuse",
     "it does more with the reduction variable '%' than accumulate, so the result depends on the schedule",
     "use a private variable for the intermediate value"},
    {Cause::ReductionStart, "reduction-start",
     "the private copies of '%' do not start at a neutral value, so the result depends on how many there are",
     "give the reduction an initializer that changes nothing when it is combined"},
    {Cause::ReductionAddress, "reduction-address",
     "it reaches the reduction variable '%' through a pointer or a subscript that varies",
     "name the variable in each update, or reduce an array section"},
    {Cause::ThreadNumber, "thread-number", "%", "keep per-thread data to scratch space and partial sums"},
    {Cause::PrivateSize, "private-size", "the size of its private memory cannot be told before the launch",
     "give the array a size that is the same in every iteration"},
    {Cause::PointerOrigin, "pointer-origin", "it follows a pointer %, so the data that it needs cannot be found", ""},
    {Cause::PointerEscape, "pointer-escape", "it stores or compares the address of %, which differs on a device", ""},
    {Cause::Rounding, "rounding", "--aira-strict is on, and % would round differently on a device", ""},
    {Cause::TooLarge, "too-large", "it is too large for a device: %", ""},
    {Cause::Unsupported, "unsupported", "it uses %, which AIRA cannot compile for a device", ""},
});

static_assert(std::ranges::is_sorted(kWordings, {}, &Wording::cause) &&
              kWordings.size() == static_cast<size_t>(Cause::Unsupported) + 1);

const Wording& wordingOf(Cause cause) {
    return kWordings.at(static_cast<size_t>(cause));
}

} // namespace

std::string kernelName(const Location& where) {
    return where.file.substr(where.file.rfind('/') + 1) + ":" + std::to_string(where.line);
}

std::string_view Obstacle::code() const {
    return wordingOf(cause).code;
}

std::string Obstacle::reason() const {
    std::string text(wordingOf(cause).reason);
    if (const size_t mark = text.find('%'); mark != std::string::npos)
        text.replace(mark, 1, subject);
    return text;
}

std::string_view Obstacle::advice() const {
    return wordingOf(cause).advice;
}

} // namespace aira
