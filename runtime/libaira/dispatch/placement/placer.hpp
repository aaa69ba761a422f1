/// Decides, launch by launch, between the CPU and the GPU. It does no I/O and reads no clock.
///
/// A launch is rarely worth its own transfers; a thousand launches on the same arrays are. So the unit of decision is
/// the *group*: the kernels that share data. A group lives on one side, and the question is when to move it.
///
/// That is ski rental. While a group is on the CPU, each launch adds to its balance what the GPU would have saved.
/// The group moves when the balance covers the move, so if the estimates hold it never pays more than twice the best
/// choice. Three things shorten the wait: a launch whose own gain covers the move goes at once; launches that the last
/// run made, or that a counted loop is yet to make, are credited in advance; and where nothing tells what is to come,
/// the GPU, which starts in the background, is started at half the price.
///
/// Working meanwhile slows that start down, and fills pages that must then be moved. So where the GPU is far faster
/// and the savings are well above the price, the program waits for it instead. So it does if that work stalls.
///
/// What the CPU side cannot see is how often serial code will pull the data back. On the GPU those transfers are
/// charged to the group, and it goes home once they have eaten its lead and a move besides. Their rate is remembered
/// as a toll on later estimates, and each retreat doubles the price of the next move, so nothing ping-pongs.
/// Until then the toll is guessed from what comes between the kernels (foresight.cpp).
///
/// The model can take a launch for several times shorter than it is, and a program may have only the one. So before a
/// long launch is left to the CPU on the model's word, a small part of it is measured there.
///
/// The sides of a split slow each other down in ways that no estimate shows. So it is judged by its own time, against
/// the faster side's before it began, and a kernel that has lost twice is not split again. Data that streams is slow
/// for its first few launches, until it is wired. What splitting it would have saved adds up too, and starts the GPU.
///
/// Bad news expires. When the side in use has run for fifty times the cost of trying the other again, what was
/// measured of the other is dropped. One outlier thus bans nothing for good, and exploring costs about 2%.
#pragma once

#include "dispatch/placement/course.hpp"
#include "dispatch/placement/timings.hpp"
#include "predictor/features.hpp"

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace aira::placement {

using ObjectName = std::uintptr_t;

/// A close look at one launch. It costs too much to take at each, so the placer asks for it.
struct Survey {
    Prediction predicted;
    std::span<const ObjectName> objects; ///< Sorted.
    double moveBytes = 0;                ///< There and back.
    double everyLaunchBytes = 0;         ///< Copied at each launch, since they cannot be resident.
    double secondsTaken = 0;
    double unreachedBytes = 0;   ///< The rest of its objects, which other launches may come to.
    double wirableShare = 0;     ///< If its data streams: the part that soon needs no staging.
    double preparingSeconds = 0; ///< Of working out what it reaches, which a launch on the GPU does too.
    bool returnsAtOnce = false;  ///< Nobody has to wait for it there.
    bool reused = false;         ///< Preparing only compared its pointer tables, which on the GPU are watched instead.
    double followingSeconds = 0; ///< Of following its pointers afresh, as each chunk of a split does.
};

/// What a launch on the GPU had to move.
struct Transfers {
    double seconds = 0;
    double bytesToDevice = 0;
    double bytesToHost = 0;
    double preparingSeconds = 0; ///< As in Survey.
};

/// What a launch in chunks has shown.
struct SplitTimes {
    double cpuSeconds = 0; ///< For the whole launch at each side's pace; 0 if there is no telling.
    double gpuSeconds = 0;
    bool withTransfers = false; ///< The last counts those that every launch has.
    double seconds = 0;         ///< What it took, if both sides were at work throughout; else 0.
};

/// The world outside the process's own kernels.
struct Conditions {
    enum class Gpu : std::uint8_t { Unavailable, Closed, Opening, Ready };

    Gpu gpu = Gpu::Unavailable;
    double startSeconds = 0; ///< Until it would be ready.
    double cpuSlowdown = 1;  ///< From sharing the machine.
    double gpuSlowdown = 1;
    bool divisible = false; ///< A part of the launch could be run first.
    bool splits = false;    ///< It could run on both sides at once.
    std::optional<Outlook> outlook{};
    double tripsLeft = 0; ///< See Course.
    double secondsInLoops = 0;
    std::uint64_t nest = 0;
    Interludes interludes{};
};

struct Decision {
    enum class Why : std::uint8_t {
        NoGpu,
        TooSmall,    ///< So little has run that it has not been surveyed.
        CpuFaster,   ///< Even with its data in place.
        NotPaidYet,  ///< The savings do not cover the cost.
        GpuStarting, ///< They do, and the CPU works until the GPU is ready.
        Retreat,     ///< The GPU has been losing.
        CpuTrial,    ///< It has been on the GPU for long, on the model's word alone.
        Measuring,   ///< A part of it runs first, and the rest is decided anew.
        PaysAlone,   ///< The GPU, from here down.
        Paid,
        DataIsThere,
    };

    Why why = Why::NoGpu;
    bool split = false;    ///< Both sides at once would be faster than the one that `why` names.
    bool startGpu = false; ///< Open it in the background.
    bool timed = false;    ///< Measure this GPU launch, although that means waiting for it.
    bool dataAway = false; ///< Its group is on the GPU, wherever this launch runs.
    bool steady = false;   ///< It has long been on the CPU, so the next few launches like it need not be asked about.
    bool cpuMeasured = false;
    bool gpuMeasured = false;
    double cpuSeconds = 0;
    double gpuSeconds = 0;
    double tollSeconds = 0; ///< Transfers that the host is expected to cause, if it ran on the GPU.
    double part = 0;        ///< With Why::Measuring: the fraction of the launch to run.
    double savings = 0;     ///< Forgone and foreseen, this launch included.
    double cost = 0;        ///< Of starting and moving.

    [[nodiscard]] bool onGpu() const { return why >= Why::PaysAlone; }
};

class Placer {
public:
    using KernelId = std::size_t;

    KernelId addKernel(KernelTimings timings);
    [[nodiscard]] const KernelTimings& timings(KernelId id) const { return kernels_[id].timings; }
    [[nodiscard]] double secondsRun(KernelId id) const { return kernels_[id].secondsRun; }

    [[nodiscard]] bool wantsSurvey(KernelId id, Size size) const;
    /// Whether one that takes so long is a small part of what has run, and of what is sure to.
    [[nodiscard]] bool affordsSurvey(KernelId id, Size size, double seconds, double tripsLeft) const;
    void surveyed(KernelId id, Size size, const Survey& survey);

    /// The times that decide() would start from; 0 on the GPU if there is no telling.
    [[nodiscard]] Prediction expect(KernelId id, Size size) const;
    Decision decide(KernelId id, Size size, Conditions conditions);

    /// `representative` is false where other programs or a smaller team may have slowed the launch.
    void ranOnCpu(KernelId id, Size size, double seconds, bool representative);
    /// After Why::Measuring. `fraction` is of the launch's work.
    void measuredPart(KernelId id, Size size, double seconds, double fraction);
    /// After a steady decision, this many more launches like it ran on the CPU.
    void coasted(KernelId id, std::uint64_t launches, double seconds);
    /// `seconds` leaves out the transfers, and is empty unless the launch was timed.
    /// Returns how many more like it may follow unasked, if no group moves and the host fetches nothing.
    int ranOnGpu(KernelId id, Size size, std::optional<double> seconds, Transfers transfers);
    void coastedOnGpu(KernelId id, int launches);
    void ranSplit(KernelId id, Size size, const SplitTimes& times);
    /// The host fetched data back from the GPU.
    void pulledBack(ObjectName object, double seconds);
    /// Time that was lost because the kernel's group is on the GPU.
    void charge(KernelId id, double seconds);

    /// Counts the times that a group has changed sides.
    [[nodiscard]] std::uint64_t moves() const { return moves_; }

private:
    struct Group {
        bool onGpu = false;
        bool onTrial = false; ///< Its last launch was a Why::CpuTrial.
        double moveSeconds = 0;
        int retreats = 0;
        Forgone balance{};          ///< On the CPU.
        double foreseen = 0;        ///< On the CPU: savings that the last run suggests are still to come.
        double lead = 0;            ///< On the GPU: how far it has lately been ahead.
        double stayCpuSeconds = 0;  ///< What this stay on the GPU would have taken the CPU,
        double stayTollSeconds = 0; ///< and the transfers in it.
    };

    struct Kernel {
        KernelTimings timings;
        std::size_t group = 0;
        std::vector<ObjectName> objects;
        double moveSeconds = 0; ///< At the size that has most to move.
        double unreachedBytes = 0;
        double lateBytes = 0;  ///< Of those, what it has sent since its group moved.
        double secondsRun = 0; ///< As the CPU did or would have.
        double surveyDueAt = 0;
        double leastWorkToPrepare = 0; ///< The CPU has run a smaller launch before the GPU's is prepared.
        SizeClass lastSize;
        Dwindling dwindling;
        double lastSaving = 0;     ///< What its last launch added to the balance.
        double lastCpuSeconds = 0; ///< What that launch was expected to take.
        double lastGpuSeconds = 0;
        double cpuError = 1;  ///< Measured over predicted, at the size measured last. Guides sizes that are new.
        double gpuError = 0;  ///< 0 until there is one.
        bool arrived = false; ///< It has run since its group moved, so its data is there.
    };

    /// The CPU's launches while the GPU starts.
    struct BesideStart {
        bool active = false;
        double expected = 0;
        double taken = 0;

        void add(double expectedSeconds, double seconds) {
            expected += active ? expectedSeconds : 0;
            taken += active ? seconds : 0;
        }
        /// A team that cannot spare a core takes turns with the start, and stalls at every barrier.
        [[nodiscard]] bool isFutile() const { return taken > 3 * expected + 6e-3; }
    };

    static Decision estimate(const Kernel& kernel, const SizeTimings& timings, Size size);
    void decideOnCpu(Kernel& kernel, SizeTimings& timings, Size size, const Conditions& conditions, Decision& decision);
    void decideOnGpu(Kernel& kernel, const SizeTimings& timings, Decision& decision);
    void expireEvidence(Kernel& kernel, SizeTimings& timings, Size size, const Conditions& conditions);
    void addStay(Kernel& kernel, double cpuSeconds, double gpuSeconds, double toll);
    void addSaving(Group& group, double seconds);
    void move(std::size_t group, bool toGpu);
    void merge(std::size_t into, std::size_t from);
    [[nodiscard]] double priceOfMoving(std::size_t group) const;

    std::deque<Kernel> kernels_;
    std::vector<Group> groups_;
    BesideStart besideStart_;
    Forgone forgone_;        ///< The balances of all groups, which pay together for starting the GPU.
    std::uint64_t nest_ = 0; ///< Of the last launch.
    double secondsRun_ = 0;
    double secondsSurveying_ = 0;
    std::uint64_t moves_ = 0;
    std::size_t lastGpuKernel_ = 0;
};

} // namespace aira::placement
