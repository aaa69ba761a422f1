#include "dispatch/placement/history.hpp"
#include "dispatch/settings.hpp"
#include "doctor/checks.hpp"
#include "plug_ins.hpp"
#include "predictor/model.hpp"
#include "text.hpp"

#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace aira::doctor {
namespace {

Finding checkRuntime(const std::filesystem::path& prefix) {
    const std::string library = prefix / "lib" / AIRA_RUNTIME_NAME;
    if (access(library.c_str(), R_OK) == 0)
        return {Verdict::Fine, "runtime", "AIRA " AIRA_VERSION " in " + prefix.string(), ""};
    return {Verdict::Broken, "runtime", library + ": " + std::strerror(errno),
            "Install aira-runtime again. When moving AIRA, keep bin, lib, include and share together."};
}

Finding checkPlugIns() {
    const std::size_t wrappers = cli::installedPlugIns("wrappers").size();
    const std::size_t backEnds = cli::installedPlugIns("back-ends").size();
    const std::string text = cli::counted(wrappers, "wrapper", "wrappers") + " and " +
                             cli::counted(backEnds, "back end", "back ends") + " in " +
                             (cli::libraryFolder() / "aira").string();
    if (wrappers > 0 && backEnds > 0)
        return {Verdict::Fine, "libraries", text, ""};
    return {Verdict::Note, "libraries", text + ", so BLAS and FFTW calls stay on the CPU",
            "Install aira-runtime again."};
}

/// Slurm and mpirun bind a task to one core unless they are told otherwise.
bool isBoundToOneCore() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == 1;
}

Finding checkModel(const std::filesystem::path& prefix, const std::string& named) {
    const std::string path = named.empty() ? (prefix / "bin" / kPretrainedModel).lexically_normal().string() : named;
    if (named.empty() && access(path.c_str(), F_OK) != 0)
        return {Verdict::Note, "model", "there is none at " + path + ", so first guesses come from a roofline estimate",
                "Make one with aira-train, and name it in AIRA_MODEL or airad --model."};
    if (const auto model = Model::load(path); !model)
        return {Verdict::Broken, "model", model.error(),
                named.empty() ? "Install aira-runtime again."
                              : "Unset AIRA_MODEL, or make it again with aira-train fit."};
    return {Verdict::Fine, "model", path, ""};
}

Finding checkHistory(const std::string& folder) {
    const char* fix = "Set AIRA_HISTORY to a folder that you can write.";
    if (folder.empty())
        return {Verdict::Note, "history", "it is off, so each run learns its timings afresh", fix};
    if (const auto writable = placement::History::checkWritable(folder); !writable)
        return {Verdict::Broken, "history", writable.error(), fix};
    return {Verdict::Fine, "history", folder, ""};
}

} // namespace

Findings checkInstallation(const std::filesystem::path& prefix) {
    std::vector<std::string> problems;
    const Settings settings = readSettings(std::getenv, problems);
    Findings findings{checkRuntime(prefix)};
    for (const std::string& problem : problems)
        findings.push_back({Verdict::Broken, "variables", problem, "Correct the variable, or unset it."});
    const char* threads = std::getenv("OMP_NUM_THREADS");
    if (threads == nullptr && isBoundToOneCore())
        findings.push_back({Verdict::Note, "cores", "only one may be used here, and a team of one is never offloaded",
                            "Use srun --cpus-per-task or mpirun --bind-to none, or set OMP_NUM_THREADS=2."});
    if (threads != nullptr && std::string_view(threads) == "1")
        findings.push_back({Verdict::Note, "variables", "OMP_NUM_THREADS is 1, and a team of one is never offloaded",
                            "Unset it, or set it to 2 or more."});
    findings.push_back(checkPlugIns());
    findings.push_back(checkModel(prefix, settings.modelFile));
    findings.push_back(checkHistory(settings.historyFolder));
    return findings;
}

} // namespace aira::doctor
