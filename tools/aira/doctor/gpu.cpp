#include "device/cuda_driver.hpp"
#include "doctor/checks.hpp"
#include "text.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace aira::doctor {
namespace {

Finding explainMissingGpu(const std::string& problem) {
    for (const char* file : {"/dev/nvidiactl", "/dev/nvidia-uvm"})
        if (access(file, R_OK | W_OK) != 0 && errno != ENOENT)
            return {Verdict::Broken, "GPU", std::string("this user may not open ") + file,
                    "Ask the administrator to add you to the group that owns it."};
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"))
        return {Verdict::Note, "GPU", problem + ", with CUDA_VISIBLE_DEVICES='" + visible + "'",
                "Unset that variable or, under Slurm, ask for a GPU with --gres=gpu:1."};
    if (access("/dev/nvidiactl", F_OK) != 0)
        return {Verdict::Note, "GPU", problem,
                "If the machine has one, load the nvidia kernel module, or pass the GPU into this container."};
    return {Verdict::Broken, "GPU", problem, "See whether nvidia-smi works. After a driver upgrade, reboot."};
}

} // namespace

Findings checkGpu() {
    if (const DeviceStatus loaded = cuda::Driver().load(); !loaded.ok())
        return {{Verdict::Note, "driver", loaded.message + ", so everything runs on the CPU",
                 "If the machine has an NVIDIA GPU, install a current driver."}};
    const Finding driver{Verdict::Fine, "driver", "libcuda.so.1 has every function that AIRA needs", ""};
    const OpenedDevice opened = openCudaDevice({});
    if (!opened.device)
        return {driver, explainMissingGpu(opened.problem)};
    const DeviceInfo& info = opened.device->info();
    return {driver,
            {Verdict::Fine, "GPU",
             cli::formatted("%s, sm_%d, %s", info.name.c_str(), info.architecture,
                            cli::formatBytes(info.memoryBytes).c_str()),
             ""}};
}

} // namespace aira::doctor
