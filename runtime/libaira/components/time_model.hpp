#pragma once

#include "dispatch/placement/history.hpp"

#include <aira/component.h>
#include <tl/expected.hpp>

#include <map>
#include <string>
#include <vector>

namespace aira::components {

/// What one variant's measurements say about its time.
class TimeModel {
public:
    struct Estimate {
        double seconds = 0;    ///< 0 if there is no telling.
        double atBest = 0;     ///< What it could turn out to be, if it is not `measured`.
        bool measured = false; ///< More than once, for calls like this one.
    };

    void record(const aira_sample& sample, int lookup);
    [[nodiscard]] Estimate estimate(const aira_component& component, const aira_call& call) const;

    /// By the variants' names.
    using Set = std::map<std::string, TimeModel, std::less<>>;
    /// The body of a kVariantsFile.
    static std::string serialise(const Set& models);
    /// The error completes the sentence "FILE: ...".
    static tl::expected<Set, std::string> parse(std::string_view body);

private:
    [[nodiscard]] Estimate between(const aira_sample& wanted) const;

    std::vector<aira_sample> samples_;
    std::vector<unsigned> counts_;
};

inline constexpr placement::History::Kind kVariantsFile{{"aira-variants", 1}, "variants", std::size_t{16} << 20};

/// With no seconds.
aira_sample sampleOf(const aira_call& call);

} // namespace aira::components
