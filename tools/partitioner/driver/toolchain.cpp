#include "toolchain.hpp"

#include "host_compiler.hpp"
#include "response_file.hpp"

#include <cerrno>
#include <cstdio>

namespace aira::driver {
namespace {

constexpr size_t kLongestCommand = 100'000; // Linux promises 128 KiB for arguments and environment together

} // namespace

Toolchain::Toolchain(Words hostCommand, AiraOptions options, Temporary scratch)
    : hostCommand_(std::move(hostCommand)), options_(std::move(options)), scratch_(std::move(scratch)),
      prefix_(installationPrefix()) {}

Outcome Toolchain::host(const Words& arguments, Output output) {
    if (const std::string text = joinResponseFile(arguments); text.size() > kLongestCommand) {
        const Path file = scratchFile("arguments");
        if (writeFile(file, text))
            return runShowingCommand(hostCommand_ + Words{"@" + file.string()}, output);
    }
    return runShowingCommand(hostCommand_ + arguments, output);
}

Outcome Toolchain::partition(const std::string& mode, const Words& arguments) {
    Words command = {prefix_ / "bin" / "aira-partition", mode, "--host-compiler=" + hostCommand_.back()};
    if (options_.strict)
        command.emplace_back("--aira-strict");
    // Its temporary files go inside ours, so that they are removed even if it crashes.
    return runShowingCommand(command + arguments, Output::Captured, {"TMPDIR=" + scratch_.path().string()});
}

Outcome Toolchain::tool(const Words& command) const {
    return runShowingCommand(command, Output::Captured);
}

Path Toolchain::scratchFile(const Path& name) {
    const Path folder = scratch_.path() / std::to_string(scratchFiles_++);
    std::error_code ignored; // whoever writes the file will fail, and say so
    std::filesystem::create_directory(folder, ignored);
    return folder / name;
}

void Toolchain::explain(const std::string& reason, const Outcome& step) const {
    if (!options_.verbose)
        return;
    const std::string status = step.succeeded() ? "" : " (status " + std::to_string(step.status) + ")";
    std::fprintf(stderr, "%s: %s%s\n%s", program_invocation_short_name, reason.c_str(), status.c_str(),
                 step.output.c_str());
}

Outcome Toolchain::runShowingCommand(const Words& command, Output output, const Words& variables) const {
    if (options_.verbose) {
        std::string line = "running";
        for (const std::string& word : command)
            line += word.find(' ') == std::string::npos ? " " + word : " '" + word + "'";
        explain(line);
    }
    return run(command, output, variables);
}

} // namespace aira::driver
