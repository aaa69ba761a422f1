#pragma once

#include "scheduler/machine.hpp"

#include <optional>
#include <string_view>

namespace aira::airad {

/// The machine's GPUs, through the driver's management library. Unlike CUDA, that needs no context, and so holds no
/// GPU memory. Without the driver there are simply none.
class Gpus {
public:
    explicit Gpus(const char* library = "libnvidia-ml.so.1");

    [[nodiscard]] const std::vector<GpuDescription>& descriptions() const { return descriptions_; }

    /// For each GPU. One that does not say counts as empty, and its clients find out for themselves.
    [[nodiscard]] std::vector<std::uint64_t> freeBytes() const;

    /// For each GPU; nothing for one that does not say.
    [[nodiscard]] std::vector<std::optional<double>> watts() const;

private:
    struct Memory {
        unsigned long long total, free, used;
    };

    int (*getMemory_)(void* handle, Memory* memory) = nullptr;
    int (*getPower_)(void* handle, unsigned* milliwatts) = nullptr;
    std::vector<void*> handles_;
    std::vector<GpuDescription> descriptions_;
};

} // namespace aira::airad
