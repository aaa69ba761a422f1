#pragma once

#include "predictor/features.hpp"
#include "predictor/rates.hpp"

namespace aira {

/// How many times faster a machine is than the one that a model was trained on.
struct Speeds {
    struct Device {
        double start = 1;
        double arithmetic = 1;
        double memory = 1;

        friend bool operator==(const Device&, const Device&) = default;
    };

    Device cpu;
    Device gpu;

    friend bool operator==(const Speeds&, const Speeds&) = default;
};

/// No speed lies beyond this, or its inverse.
inline constexpr double kMaxSpeed = 1000;

/// The slower of arithmetic and memory traffic, plus the cost of starting.
///
/// It is wrong by a factor that depends on the kind of kernel, but it scales correctly with size. A trained network
/// therefore predicts that factor rather than the time, and stays sensible far outside the sizes that it has seen.
/// The features must have been through sanitised().
Prediction roofline(const Features& features, const Rates& rates = {}, const Speeds& speeds = {}) noexcept;

} // namespace aira
