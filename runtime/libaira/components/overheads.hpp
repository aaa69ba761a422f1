/// What it costs one component to use the device, beyond its variants' own time. It does no I/O and reads no clock.
#pragma once

#include "components/time_model.hpp"

namespace aira::components {

class Overheads {
public:
    static constexpr double kLeastSeconds = 20e-6; ///< Of a transfer, or of a launch and its wait.

    /// The history keeps these among the variants' models, under names of their own.
    void takeFrom(TimeModel::Set& models);
    void addTo(TimeModel::Set& models) const;

    /// Small copies are several times slower for each byte, so `bytesPerSecond` serves only until the size is measured.
    [[nodiscard]] double copySeconds(double bytes, double bytesPerSecond) const;
    void copied(double bytes, double seconds);

    /// For the host to fetch resident data as it touches it.
    static double returnSeconds(double bytes);

    /// The part of a start that calls must earn. The more the device saved the last run, the less that is.
    [[nodiscard]] double priceOfStart(double seconds) const;
    /// What the device saves a call, or would have.
    void saves(double seconds);

private:
    TimeModel copies_;
    double savedLastRun_ = 0;
    double saved_ = 0;
};

} // namespace aira::components
