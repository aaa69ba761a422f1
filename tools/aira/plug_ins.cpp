#include "plug_ins.hpp"

#include <algorithm>

namespace aira::cli {

std::filesystem::path libraryFolder() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() / "lib";
}

std::vector<std::filesystem::path> installedPlugIns(const char* kind) {
    std::vector<std::filesystem::path> found;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(libraryFolder() / "aira" / kind, missing)) {
        if (entry.path().extension() == ".so")
            found.push_back(entry.path());
    }
    std::ranges::sort(found);
    return found;
}

} // namespace aira::cli
