/// Learned timings that load hold positive samples, and load again once they have been saved.
#include "dispatch/placement/history.hpp"
#include "fuzz.hpp"
#include "resealed.hpp"
#include "unit/daemon/temporary_folder.hpp"

using namespace aira;
using namespace aira::placement;

void fuzz(std::string_view bytes) {
    static const TemporaryFolder folder;
    static const History history(folder.path(), "hardware");
    static const std::string file = [] {
        REQUIRE(history.save(1, {}).has_value());
        return std::filesystem::directory_iterator(folder.path())->path();
    }();

    REQUIRE(writeAtomically(file, resealed({"aira-history", 1}, bytes)).has_value());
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
