#include "doctor/checks.hpp"
#include "driver/files.hpp"
#include "driver/process.hpp"
#include "report/summary.hpp"

#include <fstream>

namespace aira::doctor {
namespace {

/// Its one kernel calls libm, so it gets GPU code only if the CUDA Toolkit's libdevice is found.
constexpr const char* kProbe = R"(#include <math.h>
static double values[4096];
int main(void) {
    int i;
#pragma omp parallel for
    for (i = 0; i < 4096; i++)
        values[i] = exp(i / 4096.0);
    for (i = 0; i < 4096; i++)
        if (fabs(values[i] - exp(i / 4096.0)) > 1e-9)
            return 1;
    return 0;
}
)";

std::string lastLineOf(std::string output) {
    output.erase(output.find_last_not_of('\n') + 1);
    return output.substr(output.rfind('\n') + 1);
}

/// Why the probe does not give the right answer on the device; empty if it does.
std::string problemOn(const std::string& device, const driver::Path& probe) {
    const std::string trace = probe.string() + '.' + device;
    const driver::Outcome outcome =
        driver::run({probe}, driver::Output::Captured,
                    {"AIRA_DEVICE=" + device, "AIRA_TRACE=" + trace, "AIRA_SOCKET=off", "AIRA_HISTORY=off",
                     "AIRA_DEVICE_MEMORY=", "AIRA_VERIFY=", "OMP_NUM_THREADS=2"});
    if (!outcome.succeeded())
        return "it ends with status " + std::to_string(outcome.status) + " " + lastLineOf(outcome.output);
    std::ifstream file(trace);
    const auto summary = report::summarise(file);
    if (!summary || summary->kernels.empty())
        return "it was built without AIRA";
    const report::Placement& placement = summary->kernels.front().placements.front();
    return placement.device == device ? "" : placement.reason;
}

} // namespace

Findings checkCompiler(const std::filesystem::path& prefix, bool withGpu) {
    const auto broken = [](const std::string& text, const std::string& fix) {
        return Findings{{Verdict::Broken, "compiler", text, fix}};
    };
    const driver::Path compiler = prefix / "bin" / "aira-cc";
    if (!driver::isRegularFile(compiler))
        return {
            {Verdict::Note, "compiler", "aira-cc is not installed", "To build programs here, install aira-compiler."}};

    const driver::DeferredSignals signals;
    const auto folder = driver::Temporary::folder();
    if (!folder || !driver::writeFile(folder->path() / "probe.c", kProbe))
        return broken("no temporary file can be written", "Set TMPDIR to a folder that you can write.");
    const driver::Path probe = folder->path() / "probe";
    const driver::Outcome built = driver::run({compiler, "-O2", "-fopenmp", probe.string() + ".c", "-o", probe, "-lm"},
                                              driver::Output::Captured, {});
    if (!built.succeeded())
        return broken("aira-cc cannot build an OpenMP program: " + lastLineOf(built.output),
                      "Install GCC, or name a compiler that has OpenMP in AIRA_CC.");
    if (const std::string problem = problemOn("emu", probe); !problem.empty())
        return broken("a test program does not run on the emulated device: " + problem,
                      "aira-cc --aira-verbose -fopenmp FILE.c shows the step that fails. It needs Clang 19's headers.");

    Findings findings{{Verdict::Fine, "compiler", "aira-cc builds a program that offloads correctly", ""}};
    if (driver::readFile(probe).value_or("").find(".entry") == std::string::npos)
        findings.push_back({Verdict::Note, "toolkit",
                            "libdevice is missing, so kernels that call libm stay off the GPU",
                            "Install the CUDA Toolkit, or say where it is in CUDA_HOME."});
    else if (const std::string problem = withGpu ? problemOn("gpu", probe) : ""; !problem.empty())
        findings.push_back({Verdict::Broken, "toolkit", "a test program does not run on the GPU: " + problem,
                            "Use a driver that is at least as new as the CUDA Toolkit."});
    else
        findings.push_back(
            {Verdict::Fine, "toolkit", withGpu ? "the program is right on the GPU too" : "GPU code can be made", ""});
    return findings;
}

} // namespace aira::doctor
