#pragma once

#include "predictor/features.hpp"

namespace aira {

/// The slower of arithmetic and memory traffic on a typical server and data-centre GPU, plus the cost of starting.
///
/// It is wrong by a factor that depends on the kind of kernel, but it scales correctly with size. A trained network
/// therefore predicts that factor rather than the time, and stays sensible far outside the sizes that it has seen.
/// The features must have been through sanitised().
Prediction roofline(const Features& features) noexcept;

} // namespace aira
