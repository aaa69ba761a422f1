/// What `aira doctor` looks at. Each check tries the real thing, as a program would.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aira::doctor {

enum class Verdict {
    Fine,
    Note,  ///< AIRA works, with less.
    Broken ///< Something that is there does not work.
};

struct Finding {
    Verdict verdict = Verdict::Fine;
    std::string subject;
    std::string text;
    std::string fix; ///< Unless it is fine.
};

using Findings = std::vector<Finding>;

/// The runtime's files and plug-ins, the variables, the cores, the model and the folder of learned timings.
Findings checkInstallation(const std::filesystem::path& prefix);

Findings checkDaemon();

/// The driver, the device files and the first GPU.
Findings checkGpu();

/// Builds a program, and runs it on the emulated device and, if `withGpu`, on the GPU.
Findings checkCompiler(const std::filesystem::path& prefix, bool withGpu);

} // namespace aira::doctor
