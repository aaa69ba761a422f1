#pragma once

#include <filesystem>
#include <vector>

namespace aira::cli {

/// The installation's `lib`.
std::filesystem::path libraryFolder();

/// The shared libraries in lib/aira/KIND, in order.
std::vector<std::filesystem::path> installedPlugIns(const char* kind);

} // namespace aira::cli
