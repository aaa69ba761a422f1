#pragma once

#include <optional>
#include <string>

namespace aira::power {

/// The energy that one GPU uses, from the driver's management library. It only reads.
///
/// It prefers the energy counter, because recent GPUs give their power as an average over the last second.
class GpuMeter {
public:
    /// An empty `uuid` means the first GPU.
    explicit GpuMeter(const std::string& uuid, const char* library = "libnvidia-ml.so.1");

    /// In the `seconds` since the last call, or since it was made. Empty if the GPU does not say.
    std::optional<double> takeJoules(double seconds);

private:
    int (*getMillijoules_)(void* handle, unsigned long long* total) = nullptr;
    int (*getMilliwatts_)(void* handle, unsigned* power) = nullptr;
    void* handle_ = nullptr;
    std::optional<unsigned long long> last_;
};

} // namespace aira::power
