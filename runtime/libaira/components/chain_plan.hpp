#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace aira::components {

/// An array that calls of a chain use.
struct ChainArray {
    double moveSeconds = 0;   ///< In either direction.
    double returnSeconds = 0; ///< For the host to fetch it afterwards.
    bool onHost = true;
    bool onDevice = false;
};

struct ChainCall {
    struct Use {
        std::size_t array = 0;
        bool writes = false;
    };

    std::vector<Use> uses;
    double hostSeconds = 0; ///< Infinite where it has no variant.
    double deviceSeconds = 0;
};

/// For each call, whether it runs on the device in the quickest way through the chain. `startSeconds` is paid if any
/// does. An array that was on the host is taken to be wanted there afterwards.
std::vector<bool> planChain(std::span<const ChainArray> arrays, std::span<const ChainCall> calls, double startSeconds);

/// One of several calls that may run in any order. Its times include its transfers.
struct IndependentCall {
    double hostSeconds = 0;
    double deviceSeconds = 0;
    bool onDevice = false; ///< If the calls run one after another.
};

/// For each call, whether it runs on the device while the host works through the others. Empty where that would
/// gain little.
std::vector<bool> planOverlap(std::span<const IndependentCall> calls);

} // namespace aira::components
