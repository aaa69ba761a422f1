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

/// A `for` in a team cannot go back to the original; see libaira's KernelTuning.
bool keepsOriginal(const Site& site) {
    return site.plan.kind == SiteKind::ParallelLoop;
}

bool wantsAll(const VersionRequest& request) {
    return request.count >= flags::kFlagSets && request.count != kVersionsThatFit;
}

bool canHaveVersions(const Site& site) {
    return !site.plan.obstacle && site.versions && site.versions->obstacle.empty();
}

/// Such a loop costs far more than its size says.
void ruleOutHugeLoops(SourcePlan& plan) {
    constexpr std::size_t kLargestLoop = 20'000;
    for (Site& site : plan.sites)
        if (canHaveVersions(site) && site.versions->size > kLargestLoop)
            site.versions->obstacle = "it would take too long to compile; --aira-versions=N insists";
}

/// A version costs GCC about as much as everything else that is done with its loop, so two of each triple the time.
/// What a file costs whatever its size pays for more, up to five.
std::size_t versionsThatFit(const SourcePlan& plan) {
    constexpr std::size_t kPaidFor = 2'000;
    constexpr std::size_t kFewest = 2;
    constexpr std::size_t kMost = 5;
    std::size_t total = 1;
    for (const Site& site : plan.sites)
        if (canHaveVersions(site))
            total += site.versions->size;
    return std::min(kFewest + kPaidFor / total, kMost);
}

std::vector<int> predictSets(const flags::FlagModel& model, const Site& site, const VersionRequest& request,
                             std::size_t fitting) {
    std::vector<int> allowed = allowedSets(*site.versions, request);
    if (wantsAll(request))
        return allowed;
    const bool withOriginal = keepsOriginal(site);
    const flags::Shape& shape = site.versions->shape;
    if (request.count != kVersionsThatFit)
        return model.chooseToBuild(shape, request.count, allowed, withOriginal);
    // That may add one, which two cannot spare.
    return fitting > 2 ? model.chooseToBuild(shape, fitting - 1, allowed, withOriginal)
                       : model.choose(shape, fitting, allowed, withOriginal);
}

tl::expected<flags::FlagModel, std::string> modelFor(const HostCompiler& host, const VersionRequest& request) {
    if (const char* obstacle = obstacleInCompiler(host, request))
        return tl::make_unexpected(obstacle);
    if (wantsAll(request))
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
    if (request.count == kVersionsThatFit)
        ruleOutHugeLoops(plan);
    const std::size_t fitting = versionsThatFit(plan);
    for (Site& site : plan.sites) {
        if (!model || site.plan.kind == SiteKind::Region) {
            site.versions.reset();
        } else if (!canHaveVersions(site)) {
            notes += site.plan.name + " has one version: " +
                     (site.plan.obstacle ? site.plan.obstacle->reason() : site.versions->obstacle) + "\n";
            site.versions.reset();
        } else {
            const std::vector<int>& ids = site.versions->ids = predictSets(*model, site, request, fitting);
            notes += site.plan.name + " has the versions " + (keepsOriginal(site) ? "original, " : "") +
                     join(map_range(ids, flags::versionName), ", ") + "\n";
        }
    }
    return notes;
}

} // namespace aira
