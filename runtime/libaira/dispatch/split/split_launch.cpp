#include "dispatch/split/split_launch.hpp"

#include "dispatch/advisor.hpp"
#include "dispatch/process.hpp"

namespace aira {

SplitLaunch::SplitLaunch(Binding& binding, Offload whole, const aira_loop& loop, int team, const Split::Terms& terms,
                         std::string reason, std::optional<placement::Size> advised)
    : binding_(binding), team_(team), reason_(std::move(reason)), advised_(advised),
      split_(binding, std::move(whole), loop, team, terms) {}

Split::Step SplitLaunch::next(const aira_loop& loop) {
    const Split::Step step = split_.next(loop);
    if (step.part > 0)
        return step;
    const Split::Summary& summary = split_.summary();
    if (advised_ && summary.deviceTrips == 0 && !summary.problem.empty())
        binding_.hints.rest(summary.problem, memory::now() - start_);
    if (advised_ && !client::terms().contended) {
        const double seconds = split_.isFairTrial() ? memory::now() - start_ : 0;
        const double withFullTeam = summary.cpuSeconds * split_.threadsOfCpu() / team_;
        Advisor::get().ranSplit(binding_, *advised_, {withFullTeam, summary.deviceSeconds, summary.streamed, seconds});
    }
    if (Process::get().trace().enabled())
        writeTrace(*loop.site);
    return step;
}

void SplitLaunch::writeTrace(const aira_site& site) const {
    const Split::Summary& summary = split_.summary();
    const bool usedCpu = summary.deviceTrips < summary.trips;
    const std::string name = std::string(usedCpu ? "cpu+" : "") + Process::get().deviceName();
    const std::string reason = summary.problem.empty() ? reason_ : reason_ + "; a chunk came back: " + summary.problem;
    LaunchEvent event;
    event.kernel = site.name;
    if (summary.deviceTrips > 0)
        event.device = name;
    event.reason = reason;
    event.threads = usedCpu ? team_ : 1;
    event.start = start_;
    event.seconds = memory::now() - start_;
    event.transferSeconds = summary.transferSeconds;
    event.kernelSeconds = summary.kernelSeconds;
    event.iterations = summary.iterations;
    event.deviceIterations = summary.iterations / summary.trips * summary.deviceTrips;
    event.chunks = summary.chunks;
    Process::get().trace().write(event);
}

} // namespace aira
