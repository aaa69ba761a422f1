#include "choose_versions.hpp"

#include "device/support.hpp"
#include "flags/flag_model.hpp"

#include <llvm/ADT/StringExtras.h>

namespace aira {

using namespace llvm;

namespace {

constexpr int kOldestGcc = 12; // Before it, the `optimize` attribute forgets flags such as -fwrapv.

const char* obstacleInCompiler(const HostCompiler& host, const VersionRequest& request) {
    int major = 0;
    if (host.isClang() || !host.defines("__GNUC__") ||
        StringRef(host.macros.at("__GNUC__")).trim().getAsInteger(10, major) || major < kOldestGcc)
        return "they need GCC 12 or later as the host compiler";
    if (!host.defines("__x86_64__"))
        return "they need x86-64";
    if (!host.defines("__OPTIMIZE__") || host.defines("__NO_INLINE__") || is_contained(request.flags, "-Og"))
        return "they need -O1 or higher";
    if (request.strict && host.defines("__FMA__") && !is_contained(request.flags, "-ffp-contract=off"))
        return "they would fuse other multiplications than the original does, which --aira-strict forbids";
    return nullptr;
}

std::vector<int> allowedSets(const VersionPlan& plan, const VersionRequest& request) {
    flags::Isa widest = flags::Isa::V4Wide;
    for (const StringRef flag : request.flags) {
        if (flag.starts_with("-mno-avx512"))
            widest = std::min(widest, flags::Isa::V3);
        else if (flag.starts_with("-mno-avx") || flag.starts_with("-mno-sse") || flag == "-mno-fma" ||
                 flag == "-mgeneral-regs-only" || flag.starts_with("-mfpmath="))
            widest = flags::Isa::Base;
    }
    std::vector<int> ids = flags::flagSetsUpTo(widest);
    erase_if(ids, [&](int id) {
        const flags::FlagSet set = flags::FlagSet::withId(id);
        return (set.fuses && request.strict) || (set.unaliased && plan.shape[flags::Restricted] == 0);
    });
    return ids;
}

tl::expected<flags::FlagModel, std::string> modelFor(const HostCompiler& host, const VersionRequest& request) {
    if (const char* obstacle = obstacleInCompiler(host, request))
        return tl::make_unexpected(obstacle);
    if (request.count >= flags::kFlagSets)
        return flags::FlagModel{}; // There is nothing to predict.
    const char* chosen = std::getenv("AIRA_FLAG_MODEL");
    return flags::loadFlagModel(chosen != nullptr && *chosen != '\0' ? chosen : installedFile("flags.model"));
}

} // namespace

std::string chooseVersions(SourcePlan& plan, const HostCompiler& host, const VersionRequest& request) {
    if (none_of(plan.sites, [](const Site& site) { return site.plan.kind != SiteKind::Region; }))
        return "";
    const auto model = modelFor(host, request);
    std::string notes = model ? "" : "warning: no versions are built: " + model.error() + "\n";
    for (Site& site : plan.sites) {
        if (!model || site.plan.kind == SiteKind::Region) {
            site.versions.reset();
        } else if (site.plan.obstacle || !site.versions || !site.versions->obstacle.empty()) {
            notes += site.plan.name + " has one version: " +
                     (site.plan.obstacle ? site.plan.obstacle->reason() : site.versions->obstacle) + "\n";
            site.versions.reset();
        } else {
            std::vector<int>& ids = site.versions->ids;
            // A `for` in a team cannot go back to the original; see libaira's KernelTuning.
            const bool withOriginal = site.plan.kind == SiteKind::ParallelLoop;
            ids = allowedSets(*site.versions, request);
            if (request.count < flags::kFlagSets)
                ids = model->chooseToBuild(site.versions->shape, request.count, ids, withOriginal);
            notes += site.plan.name + " has the versions " + (withOriginal ? "original, " : "") +
                     join(map_range(ids, flags::versionName), ", ") + "\n";
        }
    }
    return notes;
}

} // namespace aira
