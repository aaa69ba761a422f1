#include "components/goals.hpp"

#include "components/catalogue.hpp"
#include "dispatch/process.hpp"
#include "dispatch/tuning/governor.hpp"

namespace aira::components {
namespace {

using tuning::Governor;

/// They stay where they are, and the governor's lock guards them.
tuning::Usages& usagesOf(const char* component) {
    return Catalogue::Access()->recordOf(component).usages;
}

Governor::Run runOf(bool onDevice, double seconds) {
    return {onDevice ? tuning::kOnDevice : Process::get().cores(), seconds};
}

} // namespace

bool hasGoal() {
    return Governor::ifActive() != nullptr;
}

bool weighsPower() {
    const Governor* governor = Governor::ifActive();
    return governor != nullptr && !governor->isPlain();
}

double weighedDeviceSeconds(const char* component, double deviceSeconds, double hostSeconds) {
    if (!weighsPower() || deviceSeconds == 0 || hostSeconds == 0)
        return deviceSeconds;
    return hostSeconds /
           Governor::get().advantage(usagesOf(component), runOf(true, deviceSeconds), runOf(false, hostSeconds));
}

void keepToGoal(const char* component, bool onDevice, double seconds) {
    constexpr unsigned kMissesInARow = 16; // Enough for every variant to have been tried.
    Governor* governor = Governor::ifActive();
    if (governor == nullptr)
        return;
    tuning::Usages& usages = usagesOf(component);
    governor->charge(usages, runOf(onDevice, seconds));
    const std::optional<std::string> figure = governor->miss(usages, runOf(onDevice, seconds));
    unsigned misses = 0;
    {
        const Catalogue::Access catalogue;
        unsigned& count = catalogue->recordOf(component).misses;
        misses = count = figure ? count + 1 : 0;
    }
    if (misses >= kMissesInARow)
        governor->warnOfMiss(component, *figure);
    governor->restAfter(seconds);
}

} // namespace aira::components
