#pragma once

#include "client/client.hpp"
#include "dispatch/offload.hpp"
#include "dispatch/placement/placer.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace aira {

inline constinit thread_local placement::Course threadsCourse;

/// Connects the placer to the process under AIRA_DEVICE=auto: to threads, the clock, the model, the state of the
/// device and the history on disk. Its lock is never held while the program's memory is touched.
class Advisor {
public:
    static Advisor& get();

    struct Advice {
        placement::Decision decision;
        const char* model = ""; ///< The source of its predictions.
        double cpuSlowdown = 1; ///< What its times have been multiplied by.
        double gpuSlowdown = 1;
        bool fetchData = false; ///< It runs on the CPU, and its data may well be on the GPU.
    };

    struct Freedoms {
        bool divisible = false; ///< As in placement::Conditions.
        bool splits = false;
    };

    /// Whether this launch may run on the CPU unasked. Advice costs about a microsecond, so a kernel whose short
    /// launches have settled there takes it only now and then. These three take no lock.
    [[nodiscard]] bool mayCoast(const Binding& binding, const aira_loop& loop) const;
    /// With `sampled`, a very short launch is counted for the next few too, which then need no clock.
    static void coasted(Binding& binding, double seconds, bool sampled);
    /// Whether a thread may run its part of a `for` with no more ado. It uses no floating point.
    static bool mayPass(Binding& binding, const aira_loop& loop, bool leads);

    /// The same for a kernel whose short launches have settled on the GPU. It counts the launch if it may.
    [[nodiscard]] bool coastOnGpu(Binding& binding, const aira_loop& loop) const;

    /// Empty if the placer needs a survey first.
    std::optional<Advice> advise(Binding& binding, const aira_loop& loop, placement::Size size,
                                 const client::Terms& terms, Freedoms freedoms, bool surveyed);
    /// If not, it must be advised as if it had been surveyed.
    bool affordsSurvey(const Binding& binding, placement::Size size, double seconds);
    /// `start` is when work on the Offload began. `following` is what affordsSurvey() was asked about.
    void survey(const Binding& binding, placement::Size size, const Offload& offload, double start, double following);
    /// A launch on the CPU took this long to find out what it had to fetch.
    void soughtData(const Binding& binding, double seconds);

    void ranOnCpu(const Binding& binding, placement::Size size, double seconds, bool representative);
    void measuredPart(const Binding& binding, placement::Size size, double seconds, double fraction);
    void ranSplit(const Binding& binding, placement::Size size, const placement::SplitTimes& times);
    void ranOnGpu(Binding& binding, const aira_loop& loop, placement::Size size, std::optional<double> seconds,
                  placement::Transfers transfers);

    /// Whether a team should meet before this loop, because the GPU might take it. Takes no lock, and is empty if that
    /// depends on isOutsize().
    [[nodiscard]] std::optional<bool> worthMeeting(const Binding& binding, const aira_loop& loop) const;
    /// A launch far larger than any before may pay for the GPU all by itself.
    [[nodiscard]] static bool isOutsize(const Binding& binding, const aira_loop& loop, int team);
    /// Whether any data has been placed on the GPU so far.
    [[nodiscard]] bool hasMoved() const { return moves_.load(std::memory_order_relaxed) > 0; }

    /// At exit. Does nothing if no advice was ever asked for.
    static void saveHistory();

private:
    struct Known {
        std::optional<placement::Placer::KernelId> id;
        std::uint64_t codeHash = 0;
        const char* model = "";
    };

    Advisor();

    [[nodiscard]] bool isCoasting(const SiteHints& hints, const aira_loop& loop) const;
    Known& known(const Binding& binding);
    placement::Conditions conditions(const client::Terms& terms) const;
    void weighByGoal(Binding& binding, placement::Size size, placement::Conditions& conditions);

    std::timed_mutex mutex_;
    placement::Placer placer_;
    std::vector<Known> known_; ///< By Binding::number.
    double openingSince_ = 0;
    std::atomic<std::uint64_t> moves_{0};
};

} // namespace aira
