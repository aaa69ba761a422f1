#include "dispatch/tuning/versions.hpp"

#include "dispatch/offload.hpp"
#include "flags/flag_set.hpp"

#include <algorithm>

namespace aira::tuning {
namespace {

/// These also ask whether the operating system saves the registers.
flags::Isa widestIsa() {
    __builtin_cpu_init();
    const bool v3 = __builtin_cpu_supports("x86-64-v3");
    return __builtin_cpu_supports("x86-64-v4") && v3 ? flags::Isa::V4Wide : v3 ? flags::Isa::V3 : flags::Isa::Base;
}

/// The accesses leave out what error paths reach, and the threads' own scratch memory.
bool listsAllAccesses(const aira_kernel& kernel) {
    return (kernel.flags & AIRA_KERNEL_MAY_GIVE_UP) == 0 &&
           std::ranges::all_of(std::span(kernel.variants, kernel.variant_count),
                               [](const aira_variant& variant) { return variant.scratch_bytes == AIRA_NONE; });
}

} // namespace

bool processorRuns(int version) {
    static const flags::Isa widest = widestIsa();
    return flags::FlagSet::withId(version).isa <= widest;
}

bool isUnaliased(const Binding& binding, const aira_loop& loop, int team) {
    if (binding.reason != nullptr || !listsAllAccesses(*binding.kernel))
        return false;
    const Values values = valuesOf(binding, loop, team);
    const std::span accesses(binding.kernel->accesses, binding.kernel->access_count);
    if (!std::ranges::all_of(accesses, [&](const aira_access& access) {
            return values[access.pointer] && values[access.begin] && values[access.end];
        }))
        return false;
    const auto at = [&](const aira_access& access, std::int32_t offset) {
        return static_cast<std::uint64_t>(*values[access.pointer]) + static_cast<std::uint64_t>(*values[offset]);
    };
    const auto wraps = [&](const aira_access& access) { return at(access, access.end) < at(access, access.begin); };
    return std::ranges::none_of(accesses, wraps) && std::ranges::none_of(accesses, [&](const aira_access& write) {
               return (write.flags & AIRA_ACCESS_WRITE) != 0 &&
                      std::ranges::any_of(accesses, [&](const aira_access& other) {
                          return other.pointer != write.pointer && at(write, write.begin) < at(other, other.end) &&
                                 at(other, other.begin) < at(write, write.end);
                      });
           });
}

} // namespace aira::tuning
