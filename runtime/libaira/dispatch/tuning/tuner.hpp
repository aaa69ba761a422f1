/// Finds the best way to run one kernel on the CPU, at one size. It does no I/O and reads no clock.
///
/// Times drift with the load and the data, by more than good options differ. So a challenger never runs by itself: it
/// runs between two turns of the incumbent, and only the ratio is kept. The challengers are the options that differ
/// from the incumbent in one respect. One that looks near enough gets up to three trials, and the rest get one.
///
/// Trials may lose a twentieth of the kernel's time. When the incumbent's own time moves far from what it was, the
/// evidence is dropped, and the search begins again from there.
#pragma once

#include "dispatch/placement/timings.hpp"
#include "flags/flag_set.hpp"
#include "protocol/types.hpp"

#include <optional>
#include <vector>

namespace aira::tuning {

using protocol::Placement;

struct Option {
    int version = flags::kOriginal;
    int threads = 0; ///< 0 for all that it is granted.
    Placement placement = Placement::Free;

    friend auto operator<=>(const Option&, const Option&) = default;
};

/// This is what persists between runs. It holds every option that has been tried, and so the Pareto front of any goal.
struct Findings {
    Option best;
    std::map<Option, placement::Samples> times; ///< In a unit that has no meaning outside them.
    double pace = 0;                            ///< That unit, in seconds for a unit of work; 0 if it is not known.
};

/// One for all the sizes of a kernel.
struct Budget {
    double secondsRun = 0;
    double secondsLost = 0;
};

/// A launch, as the tuner must know it.
class Occasion {
public:
    std::span<const int> versions; ///< That the processor can run, the most promising first.
    double work = 1;               ///< In all its parts together.
    int team = 1;
    int cpus = 1; ///< That its threads could be placed on.
    bool shrinkable = false;
    bool measurable = true;
    bool divisible = false; ///< A turn can be a part of it.
    bool eager = false;     ///< Trials may cost what they will.
    unsigned goal = 0;      ///< Changes when advantage() does.

    /// Whether this launch's arguments suit a version. It may take a microsecond.
    [[nodiscard]] virtual bool allows(int version) const = 0;
    /// How many times better the first is, given the seconds that each would take.
    [[nodiscard]] virtual double advantage(Option a, double aSeconds, Option b, double bSeconds) const = 0;

protected:
    ~Occasion() = default;
};

class Tuner {
public:
    struct Turn {
        Option option;
        double seconds = 0; ///< If not 0, it is for a comparison, and a part that takes this long will do.
        bool isTrial = false;
    };

    struct Result {
        Option challenger;
        Option incumbent;
        double ratio = 1; ///< The challenger's time over the incumbent's.
        double time = 1;  ///< The challenger's, by all its trials, in the unit of Findings::times.
    };

    explicit Tuner(Findings findings) : findings_(std::move(findings)) {}

    Turn next(const Occasion& occasion, const Budget& budget);
    /// After each measurable turn, which did `work`. Returns something if that completes a trial.
    std::optional<Result> record(const Occasion& occasion, const Turn& turn, double seconds, double work,
                                 Budget& budget);

    /// Whether the next turn is worth an effort to make it measurable.
    [[nodiscard]] bool isCurious() const;
    [[nodiscard]] const Findings& findings() const { return findings_; }
    /// With the best option; a guess until something has been measured.
    [[nodiscard]] double secondsOf(const Occasion& occasion) const;

private:
    [[nodiscard]] double timeOf(Option option) const;
    [[nodiscard]] double advantageOf(Option option, double time, const Occasion& occasion) const;
    [[nodiscard]] std::vector<Option> neighbours(const Occasion& occasion) const;
    [[nodiscard]] std::optional<Option> findChallenger(const Occasion& occasion) const;
    [[nodiscard]] bool canAfford(Option challenger, const Occasion& occasion, const Budget& budget) const;
    void chooseBest(const Occasion& occasion);
    void notePace(double pace, bool mayStray);

    Findings findings_;
    std::optional<unsigned> goal_; ///< That the best and the challenger were chosen for.
    std::optional<Option> challenger_;
    double before_ = 0; ///< This and the next are seconds for a unit of work, or 0 until that turn has run.
    double trial_ = 0;
    bool waiting_ = false; ///< The budget does not allow the next trial yet.
    unsigned unmeasured_ = 0;
    placement::Samples paces_;
    int strays_ = 0;   ///< Launches in a row that were far from the pace,
    int patience_ = 5; ///< and how many mean that things have changed.
};

} // namespace aira::tuning
