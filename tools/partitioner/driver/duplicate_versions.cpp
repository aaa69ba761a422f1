#include "duplicate_versions.hpp"

#include "elf_file.hpp"

#include <cstdio>
#include <map>
#include <set>

namespace aira::driver {

std::string dropDuplicateVersions(const Path& object) {
    constexpr std::string_view kMarker = "aira_v"; // See emit/version_source.hpp.
    // A version has several functions in a template, or where the compiler has split off its cold paths.
    std::map<unsigned, std::map<unsigned, std::multiset<std::string>>> sites;
    for (ElfFile::Function& function : ElfFile(object).functionsNamed(kMarker)) {
        unsigned site = 0;
        unsigned id = 0;
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the compiler wrote these numbers
        if (std::sscanf(function.name.c_str() + function.name.find(kMarker), "aira_v%u_%u_", &site, &id) == 2)
            sites[site][id].insert(std::move(function.code));
    }
    std::string lines;
    std::size_t allBytes = 0;
    std::size_t repeatedBytes = 0;
    for (const auto& [site, versions] : sites) {
        std::map<std::multiset<std::string>, unsigned> seen;
        for (const auto& [id, code] : versions) {
            std::size_t bytes = 0;
            for (const std::string& function : code)
                bytes += function.size();
            allBytes += bytes;
            if (const auto [first, isNew] = seen.emplace(code, id); !isNew) {
                repeatedBytes += bytes;
                lines += "#define AIRA_SAME_" + std::to_string(site) + "_" + std::to_string(id) + " \"" +
                         std::to_string(first->second) + "\"\n";
            }
        }
    }
    constexpr std::size_t kQuickToCompile = 16 << 10;
    constexpr std::size_t kLargePart = 4; // One in so many.
    return allBytes <= kQuickToCompile || repeatedBytes * kLargePart >= allBytes ? lines : "";
}

} // namespace aira::driver
