#pragma once

#include <tl/expected.hpp>

#include <span>
#include <string>

namespace aira::airad {

/// The command line. What it does not give stays empty.
struct Options {
    std::string socket;
    std::string policy;
    std::string model;
    std::string config;
    std::string metrics;
    int cores = 0;
    int powerBudget = 0;
    bool help = false;
    bool version = false;
};

tl::expected<Options, std::string> parseOptions(std::span<char*> arguments);

std::string usage();

} // namespace aira::airad
