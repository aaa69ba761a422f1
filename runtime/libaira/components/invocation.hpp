#pragma once

#include "components/selector.hpp"

#include <atomic>
#include <optional>

namespace aira::components {

aira_context contextOnHost(const aira_call& call, void* closure);

/// One call of a component, from the choice of a variant to its line in the trace.
class Invocation {
public:
    using Variant = aira_component_variant;

    /// For the last three, see aira_call_library().
    Invocation(const aira_component& component, const void* arguments, const char* function = nullptr,
               const Variant* own = nullptr, void* closure = nullptr);

    /// False if no variant would take it. `onDevice` is a side that has been chosen for it.
    bool run(std::optional<bool> onDevice = std::nullopt);
    /// After run(): how many more calls like this one may go to `own` unasked. They are counted now.
    int settleOn(const Variant& own);
    /// Makes run() return false where it chooses `own`. The caller then does that work, and calls callerHasRun().
    void leaveToCaller(const Variant& own);
    void callerHasRun();
    /// Returns how many variants it measured.
    int train();
    /// For running on one side while other calls run on the other. Each is false if that side's quickest variant will
    /// not take the call. The first must be done for all of them before any runs.
    bool prepareToOverlap(bool device);
    bool runOverlapped(bool device);

    /// For planning a chain.
    struct Side {
        double seconds;          ///< Of its quickest variant, with the data in place. Infinite if it has none.
        double startSeconds = 0; ///< Before that can run.
        double moveSeconds = 0;  ///< To put the data in place.
        bool known = true;
    };
    [[nodiscard]] Side side(bool device) const;
    [[nodiscard]] const aira_call& call() const { return call_; }

private:
    struct Candidate {
        const Variant* variant = nullptr;
        Option option;
        double startSeconds = 0;

        [[nodiscard]] bool onDevice() const { return variant->device != AIRA_CPU; }
    };
    /// Some of the call, with arguments of its own.
    struct Part;

    void findCandidates(const Variant* own);
    void estimate();
    [[nodiscard]] double guessFor(const Candidate& candidate) const;
    [[nodiscard]] const Candidate* quickest(bool device) const;
    /// With its time as the goal sees it.
    [[nodiscard]] Option weighed(const Candidate& candidate) const;
    void conclude(const Variant& variant, double start);
    [[nodiscard]] std::string reasonFor(const Candidate& chosen, bool trial, bool wanted) const;
    bool start(const Variant& variant);
    bool attempt(const Candidate& chosen);
    [[nodiscard]] double deviceShare(const Candidate& device) const;
    bool runSplit(const Candidate& device, const Candidate& host, double share);
    /// Its operands must have been brought home.
    bool runOnHost(const Variant& variant, const void* arguments, const aira_call& call);
    bool runOnDevice(const Variant& variant, const void* arguments, const aira_call& call, bool alongside);
    bool runInParts(const Variant& variant, const void* arguments, const aira_call& call);
    void finishOnHost(const void* arguments, const aira_call& call);
    void record(const Variant& variant, const aira_call& call, double seconds) const;
    void writeTrace(const Variant& variant, double start) const;

    const aira_component& component_;
    const void* arguments_;
    const char* function_;
    void* closure_;
    const Variant* callers_ = nullptr; ///< See leaveToCaller().
    double callersStart_ = 0;
    const Variant* favourite_ = nullptr; ///< What run() chose as measured and quickest.
    aira_call call_{};
    std::vector<Candidate> candidates_;
    std::string reason_;
    std::atomic<bool> usedHost_{false};
    bool usedDevice_ = false;
    bool tooLarge_ = false;
    double transferSeconds_ = 0;
};

} // namespace aira::components
