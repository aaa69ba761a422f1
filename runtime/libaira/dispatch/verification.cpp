#include "dispatch/verification.hpp"

#include <algorithm>
#include <cstdlib>

namespace aira {
namespace {

/// Where a pointer was loaded from memory its value is not known here, but it is nearly always the start of a row.
std::uintptr_t originOf(const memory::RehearsedWrite& write, const Values& values) {
    if (const Value pointer = values[write.access->pointer])
        return *pointer;
    const auto object = memory::objectAt(write.address);
    return object ? object->begin : write.address;
}

std::string subscript(std::ptrdiff_t offset, Element element) {
    if (element == 0)
        return " at byte " + std::to_string(offset);
    return '[' + std::to_string(offset / std::abs(element)) + ']';
}

} // namespace

Verification::Verification(const Offload& offload, const aira_loop& loop, std::vector<memory::RehearsedWrite> writes) {
    for (memory::RehearsedWrite& write : writes) {
        outputs_.push_back({write.access->name, write.access->element,
                            reinterpret_cast<const std::byte*>(write.address), originOf(write, offload.values()),
                            std::move(write.before), std::move(write.after), !write.withinObject, false});
    }
    for (const aira_result& result : std::span(offload.kernel().results, offload.kernel().result_count)) {
        const auto* slot = static_cast<const std::byte*>(loop.slots[result.slot]);
        const auto device = offload.results().subspan(result.offset, result.size);
        outputs_.push_back({result.name,
                            result.element,
                            slot,
                            0,
                            {slot, slot + result.size},
                            {device.begin(), device.end()},
                            false,
                            loop.site->kind == AIRA_SITE_TEAM_LOOP});
    }
}

std::vector<std::string> Verification::differences(const char* device) const {
    std::vector<std::string> sentences;
    std::vector<const char*> reported; // A jagged array is many outputs with one name.
    for (const Output& output : outputs_) {
        const std::span cpu(output.address, output.device.size());
        if (output.mayBeStale && std::ranges::equal(cpu, output.before))
            continue;
        const auto difference = compare({output.before, output.device, cpu, output.element, output.onlyChanged});
        if (!difference || std::ranges::count(reported, output.name) > 0)
            continue;
        reported.push_back(output.name);

        std::string& sentence = sentences.emplace_back(output.name != nullptr ? output.name : "an unnamed array");
        const auto address = reinterpret_cast<std::uintptr_t>(output.address) + difference->offset;
        if (output.origin != 0)
            sentence += subscript(static_cast<std::ptrdiff_t>(address - output.origin), output.element);
        sentence += " differs: " + difference->device + " on " + device + ", " + difference->cpu + " on the CPU";
        if (difference->count > 1)
            sentence += " (and " + std::to_string(difference->count - 1) + " more)";
    }
    return sentences;
}

} // namespace aira
