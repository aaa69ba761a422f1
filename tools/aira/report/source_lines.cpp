#include "report/source_lines.hpp"

#include "driver/files.hpp"
#include "driver/process.hpp"
#include "text.hpp"

#include <algorithm>
#include <map>
#include <sstream>

namespace aira::report {
namespace {

constexpr std::size_t kMostModulesLookedUp = 8;
constexpr std::size_t kMostAddressesLookedUp = 1000;

std::string fileNameOf(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

std::string hexadecimal(std::uint64_t value) {
    return cli::formatted("0x%lx", value);
}

/// For each address, addr2line prints the address, and then a function and a place for each frame, innermost first.
/// The first frame that is not in a system header is the user's.
void lookUp(const std::string& module, const std::vector<HostAccess*>& accesses) {
    driver::Words command{"addr2line", "--addresses", "--functions", "--inlines", "--demangle", "--exe=" + module};
    for (const HostAccess* access : accesses)
        command.push_back(hexadecimal(access->offset));
    const driver::Outcome outcome = driver::run(command, driver::Output::Captured, {"DEBUGINFOD_URLS=", "LC_ALL=C"});
    if (!outcome.succeeded())
        return;

    std::istringstream lines(outcome.output);
    std::size_t begun = 0;
    bool settled = true;
    for (std::string function, place; std::getline(lines, function);) {
        if (function.starts_with("0x")) {
            settled = ++begun > accesses.size();
        } else if (!function.starts_with("addr2line:") && std::getline(lines, place) && !settled) {
            HostAccess& access = *accesses[begun - 1];
            place = place.substr(0, place.rfind(" (discriminator"));
            const bool hasLine = !place.starts_with("??") && !place.ends_with(":?") && !place.ends_with(":0");
            if (function != "??")
                access.place =
                    hasLine ? fileNameOf(place) + ", in " + function : function + ", in " + fileNameOf(module);
            settled = !place.starts_with("/usr/include/") && !place.starts_with("/usr/lib/");
        }
    }
}

} // namespace

void findSourceLines(std::vector<HostAccess>& accesses) {
    std::map<std::string, std::vector<HostAccess*>> byModule;
    std::size_t addresses = 0;
    for (HostAccess& access : accesses) {
        if (access.module.empty()) {
            access.place = access.after.empty() ? "host code" : "host code after " + access.after;
            continue;
        }
        access.place = fileNameOf(access.module) + '+' + hexadecimal(access.offset);
        if (++addresses <= kMostAddressesLookedUp &&
            (byModule.size() < kMostModulesLookedUp || byModule.contains(access.module)))
            byModule[access.module].push_back(&access);
    }
    for (const auto& [module, inModule] : byModule)
        if (driver::isRegularFile(module))
            lookUp(module, inModule);

    std::vector<HostAccess> merged;
    std::map<std::string, std::size_t> indices;
    for (HostAccess& access : accesses) {
        const auto [entry, isNew] = indices.try_emplace(access.place, merged.size());
        if (isNew) {
            merged.push_back(std::move(access));
        } else {
            merged[entry->second].copies += access.copies;
            merged[entry->second].bytes += access.bytes;
            merged[entry->second].seconds += access.seconds;
        }
    }
    std::ranges::stable_sort(merged, std::greater(), &HostAccess::seconds);
    accesses = std::move(merged);
}

} // namespace aira::report
