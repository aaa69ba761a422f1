/// Learned timings that load hold positive samples, and load again once they have been saved.
#include "dispatch/placement/start_times.hpp"
#include "fuzz.hpp"
#include "resealed.hpp"
#include "unit/daemon/temporary_folder.hpp"

#include <algorithm>

using namespace aira;
using namespace aira::placement;

namespace {

std::string fileEndingIn(const std::string& folder, const char* suffix) {
    const std::filesystem::directory_iterator files(folder);
    return std::ranges::find(files, suffix, [](const auto& file) { return file.path().extension(); })->path();
}

} // namespace

void fuzz(std::string_view bytes) {
    static const TemporaryFolder folder;
    static const History history(folder.path(), "hardware");
    static const auto files = [] {
        REQUIRE(history.save(1, {}).has_value() && StartTimes().save(history).has_value());
        return std::pair(fileEndingIn(folder.path(), ".timings"), fileEndingIn(folder.path(), ".starts"));
    }();

    REQUIRE(writeAtomically(files.second, resealed({"aira-starts", 1}, bytes)).has_value());
    if (const auto starts = StartTimes::load(history))
        REQUIRE(starts->expected(0) > 0);

    REQUIRE(writeAtomically(files.first, resealed({"aira-history", 1}, bytes)).has_value());
    const auto timings = history.load(1);
    if (!timings)
        return;
    REQUIRE(history.save(1, *timings).has_value());
    const auto again = history.load(1);
    REQUIRE(again && again->toll == timings->toll && again->sizes.size() == timings->sizes.size());
    for (const auto& [sizeClass, size] : timings->sizes) {
        REQUIRE(size.cpu.empty() || size.cpu.median() > 0);
        REQUIRE(size.gpu.empty() || size.gpu.median() > 0);
        REQUIRE(again->sizes.at(sizeClass).gpu.median() == size.gpu.median());
    }
}
