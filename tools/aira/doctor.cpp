#include "commands.hpp"
#include "doctor/checks.hpp"
#include "driver/host_compiler.hpp"
#include "flags.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace aira::cli {

int runDoctor(Arguments arguments) {
    using namespace doctor;
    if (const auto flags = Flags::parse(arguments, {}, {}, 0); !flags)
        return badUsage("doctor: " + flags.error());

    bool broken = false;
    const auto print = [&](const Findings& findings) {
        constexpr std::array kVerdicts{"ok", "note", "BROKEN"};
        for (const Finding& finding : findings) {
            std::printf("%-6s  %-9s  %s\n", kVerdicts.at(static_cast<std::size_t>(finding.verdict)),
                        finding.subject.c_str(), finding.text.c_str());
            if (!finding.fix.empty())
                std::printf("%-6s  %-9s  fix: %s\n", "", "", finding.fix.c_str());
            broken |= finding.verdict == Verdict::Broken;
        }
        std::fflush(stdout);
    };
    const std::filesystem::path prefix = driver::installationPrefix();
    print(checkInstallation(prefix));
    print(checkDaemon());
    const Findings gpu = checkGpu();
    print(gpu);
    print(checkCompiler(prefix, gpu.back().verdict == Verdict::Fine));
    return broken ? kFailure : 0;
}

} // namespace aira::cli
