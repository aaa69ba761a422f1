#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace aira::power {

/// The energy that the processor packages and their memory use, from the kernel's powercap tree.
class Rapl {
public:
    /// An empty `folder` means the kernel's own. Only root may read its counters, on most systems.
    explicit Rapl(const std::string& folder);

    /// Since the last call, or since it was made. Empty without readable counters. They wrap every few minutes, and a
    /// call notices only one wrap.
    std::optional<double> takeJoules();

private:
    struct Counter {
        std::string file;
        std::uint64_t range = 0;
        std::uint64_t last = 0;
    };

    std::vector<Counter> counters_;
};

} // namespace aira::power
