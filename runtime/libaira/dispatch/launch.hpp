#pragma once

#include "client/client.hpp"
#include "dispatch/launch_cause.hpp"
#include "dispatch/placement/timings.hpp"
#include "dispatch/registry.hpp"
#include "dispatch/split/split.hpp"
#include "dispatch/team.hpp"
#include "dispatch/tuning/tuner.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace aira {

class SplitLaunch;

/// One execution of a site, from the choice of a place to its line in the trace.
///
/// It lives in the stub's `state`, on the stack of the one thread that decides, and has to be small.
class Launch {
public:
    /// `threads` is the team that it would have on the CPU.
    Launch(Binding& binding, const aira_site& site, int threads);
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;
    ~Launch();

    /// What the caller knows that limits the choice.
    struct Situation {
        const char* obstacle = nullptr; ///< Why it must stay on the CPU. Must outlive the launch.
        bool teamIsHere = true;         ///< If not, it stays there, but placement still has its say for the next time.
        bool teamIsShort = false;       ///< It has fewer threads than the launch was made with.
        const void* stackFloor = nullptr;
        std::span<const Seat> seats{}; ///< For an AIRA_KERNEL_BY_SHARES.
    };

    /// True if a device has run the loop, which ends the launch. Otherwise the CPU must run it, between beginOnCpu()
    /// and endOnCpu().
    bool offload(const aira_loop& loop, const Situation& situation);

    /// After an offload() that is false: chooses how the CPU is to run it, which may make it a part.
    void tune(const aira_loop& loop, const Situation& situation, bool shrinkable);
    [[nodiscard]] int version() const { return option_.version; }

    /// After those: the fields of aira_loop that say which of its trips the CPU is to run.
    [[nodiscard]] Team::Verdict verdict(bool offloaded) const { return {offloaded, part_, skipped_, split_}; }

    /// For a site that is no loop, in place of offload().
    void stay(const char* reason) { reason_ = reason; }

    /// Tells airad of an outermost `parallel` construct, and shrinks its team if the grant and the kernel allow.
    void claimCores(bool shrinkable);
    /// In place of that, for a region whose threads would only wait for a device.
    void dispenseWithTeam();
    [[nodiscard]] double secondsOnCpu() const { return memory::now() - start_; }

    void beginOnCpu();
    /// `loop` is null for a site that is no loop.
    void endOnCpu(const aira_loop* loop, bool traced = true);

    /// Keeps text that has to outlive the caller's frame.
    const char* keep(std::string text);

private:
    struct Notes;

    bool offloadByForce(const aira_loop& loop, const Situation& situation);
    bool offloadByAdvice(const aira_loop& loop, const Situation& situation);
    [[nodiscard]] bool isDivisible(const aira_loop& loop, const Situation& situation, std::uint64_t leastTrips) const;
    /// `offload` is made if it is empty.
    bool goToDevice(std::optional<Offload>& offload, const aira_loop& loop, const Situation& situation, bool timed);
    bool runOnDevice(Offload& offload, const aira_loop& loop, const Situation& situation, bool timed);
    [[nodiscard]] bool allows(std::int32_t freedom, const aira_loop& loop, const Situation& situation) const;
    bool beginSplit(Offload& offload, const aira_loop& loop, Split::Terms terms);
    bool continueSplit(const aira_loop& loop);
    bool doWithoutDevice();
    bool refuse(std::string_view reason, double since);
    void account(int threads, double seconds);
    void reportDifferences();
    void writeTrace(const aira_loop* loop, double seconds);
    /// If so, the work in its last trips goes with the square of their number.
    [[nodiscard]] bool tapers() const;
    Notes& notes();

    Binding& binding_;
    const aira_site& site_;
    const char* reason_ = "";
    std::unique_ptr<Notes> notes_; ///< Only where a launch is traced, verified or refused.
    placement::Size size_;
    std::uint64_t part_ = 0;
    std::uint64_t skipped_ = 0;
    SplitLaunch* split_ = nullptr; ///< The stub keeps it between parts.
    tuning::Option option_;
    double start_ = 0;
    float cpuSeconds_ = 0; ///< Expected.
    float gpuSeconds_ = 0;
    std::uint32_t copiesAtStart_ = 0;
    int granted_ = 0;                           ///< By claimCores().
    int programThreads_ = 0;                    ///< The program's own setting, while a smaller grant replaces it.
    LaunchCause cause_ = LaunchCause::Obstacle; ///< Until it is found free to go.
    bool advised_ = false;
    bool coasting_ = false;
    bool teamIsShort_ = false;
    bool tuned_ = false; ///< It holds its kernel's tuner.
    bool isTrial_ = false;
    bool partIsTuners_ = false;
};

} // namespace aira
