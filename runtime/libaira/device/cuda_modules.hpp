/// Loads a program's code into a context, as late and as little as it can.
///
/// Machine code loads in no time. PTX has to be compiled, which takes the driver up to a tenth of a second for each
/// large kernel. So of a module that has only PTX for this GPU, each entry is loaded by itself when it is first needed.
#pragma once

#include "device/cuda_driver.hpp"

#include <map>
#include <string_view>

namespace aira::cuda {

/// `ptx` without its other entries.
std::string withOnlyEntry(std::string_view ptx, std::string_view entry);

/// All calls need the context to be current.
class Modules {
public:
    explicit Modules(const Driver& driver) : driver_(driver) {}

    /// `architecture` is the GPU's, such as 90.
    DeviceStatus findFunction(const aira_module& module, const char* entry, int architecture, Handle& function);
    [[nodiscard]] bool isLoaded(const aira_module& module) const { return modules_.contains(&module); }
    /// For one that is loaded, once its kernels have ended.
    Result unload(const aira_module& module);

private:
    struct Loaded {
        Handle handle = nullptr;
        DeviceStatus status;
    };
    struct Module {
        Loaded machineCode;
        std::map<std::string, Loaded> entries;
    };

    Loaded load(const void* code) const;
    [[nodiscard]] Loaded loadMachineCode(const aira_module& module, int architecture) const;
    [[nodiscard]] Loaded compile(const aira_module& module, const char* entry, int architecture) const;

    const Driver& driver_;
    std::map<const aira_module*, Module> modules_;
};

} // namespace aira::cuda
