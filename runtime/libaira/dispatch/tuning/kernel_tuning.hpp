#pragma once

#include "dispatch/registry.hpp"
#include "dispatch/tuning/governor.hpp"

namespace aira::tuning {

/// Connects one site's tuners to its launches, the governor and the history. A site has one if it has several versions,
/// or if the process has a goal. It is never freed.
///
/// The threads of a team need not run the same version, since all versions share out a loop alike. The original does so
/// differently, and is therefore no option for a `for` that has versions.
class KernelTuning {
public:
    /// `table` is as in aira_offer_versions, or null.
    static KernelTuning& of(Binding& binding, const aira_site& site, const char* table);
    /// At exit.
    static void finishAll();

    [[nodiscard]] bool hasVersions() const { return safeVersion_ != flags::kOriginal || versions_.size() > 1; }
    /// Whether a team should meet before the loop, so that it can be timed.
    [[nodiscard]] bool wantsMeeting() const { return hasVersions() && curious_.load(std::memory_order_relaxed); }
    /// For a thread that does not decide.
    [[nodiscard]] int versionFor(const aira_loop& loop, int team) const;
    /// With the option in use.
    [[nodiscard]] int threadsOf(int team) const;

    struct Freedoms {
        bool measurable = false; ///< These are as in Occasion.
        bool shrinkable = false;
        bool divisible = false;
    };

    struct Choice {
        Option option;
        std::uint64_t part = 0; ///< As aira_loop.aira_part.
        bool isTrial = false;
    };

    /// Empty while another thread's launch has the tuner. Otherwise end() must follow.
    std::optional<Choice> begin(const aira_loop& loop, int team, Freedoms freedoms);
    void end(double seconds);

    Usages& usages() { return record_.usages; }
    /// After any launch under a goal. `judged` is false for a part or a trial, which says nothing of the goal.
    power::Usage account(Governor& governor, Governor::Run run, bool judged);

private:
    class Launch final : public Occasion {
    public:
        Launch(KernelTuning& tuning, const aira_loop& loop) : tuning_(tuning), loop_(loop) {}

        [[nodiscard]] bool allows(int version) const override;
        [[nodiscard]] double advantage(Option a, double aSeconds, Option b, double bSeconds) const override;

        Tuner* tuner = nullptr;
        Tuner::Turn turn;
        double fraction = 1; ///< Of its work, in this turn.

    private:
        KernelTuning& tuning_;
        const aira_loop& loop_;
        mutable std::optional<bool> unaliased_;
    };

    KernelTuning(Binding& binding, const aira_site& site, std::string_view table);

    Tuner& tunerFor(placement::Size size);
    [[nodiscard]] double fractionOf(std::uint64_t lastTrips, std::uint64_t trips) const;
    void traceTrial(const Tuner::Result& result, double seconds) const;
    void finish();

    Binding& binding_;
    const std::string name_;
    const std::string table_;
    const std::uint64_t key_;
    std::vector<int> versions_;
    int safeVersion_ = flags::kOriginal; ///< It suits any arguments.
    KernelTuning* next_ = nullptr;

    std::atomic<int> version_{flags::kOriginal};
    std::atomic<int> threads_{0};
    std::atomic<bool> curious_{true};
    std::atomic<int> misses_{0}; ///< Launches in a row that missed the goal.
    std::atomic<bool> everMet_{false};
    std::atomic<int> lastThreads_{0};
    std::atomic<double> lastSeconds_{0};

    std::atomic<bool> busy_{false}; ///< Guards the rest, but for the usages.
    Record record_;
    std::map<placement::SizeClass, Tuner> tuners_;
    std::optional<Launch> launch_;
    double wholeWork_ = 1; ///< Of the launch that is being run in parts.
    double secondsRun_ = 0;
};

} // namespace aira::tuning
