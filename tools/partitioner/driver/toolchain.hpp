#pragma once

#include "command_line.hpp"
#include "files.hpp"
#include "process.hpp"

namespace aira::driver {

/// Where an object carries its IR.
inline constexpr const char* kIrSection = ".aira.ir";

/// The programs that one aira-cc command runs, and the folder for what passes between them.
class Toolchain {
public:
    Toolchain(Words hostCommand, AiraOptions options, Temporary scratch);

    /// Runs the host compiler, through a response file if the command is long.
    Outcome host(const Words& arguments, Output output);

    /// Runs aira-partition with `mode`, the options that all its modes share, and `arguments`.
    Outcome partition(const std::string& mode, const Words& arguments);

    /// Runs any other program, capturing its output.
    Outcome tool(const Words& command) const;

    /// A path with this file name that nothing else uses.
    Path scratchFile(const Path& name);

    /// With `--aira-verbose`, tells why AIRA did less than it might have, and what the step at fault printed.
    void explain(const std::string& reason, const Outcome& step = {}) const;

    const Path& prefix() const { return prefix_; }

private:
    Outcome runShowingCommand(const Words& command, Output output, const Words& variables = {}) const;

    Words hostCommand_;
    AiraOptions options_;
    Temporary scratch_;
    Path prefix_;
    int scratchFiles_ = 0;
};

} // namespace aira::driver
