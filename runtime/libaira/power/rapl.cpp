#include "power/rapl.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <memory>
#include <utility>

namespace aira::power {
namespace {

std::string textOf(const std::string& path) {
    std::array<char, 64> buffer{};
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return "";
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    close(descriptor);
    return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

std::optional<std::uint64_t> numberIn(const std::string& path) {
    const std::string text = textOf(path);
    std::uint64_t number = 0;
    return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() ? std::optional(number)
                                                                                             : std::nullopt;
}

} // namespace

/// The folder has a link to every zone, however deep. A package includes its `core` and `uncore` but not its `dram`;
/// `psys` includes them all, and `intel-rapl-mmio` is a second way to the same package. AMD's zones have the same
/// names.
Rapl::Rapl(const std::string& folder) {
    const std::string root = folder.empty() ? "/sys/class/powercap" : folder;
    const std::unique_ptr<DIR, int (*)(DIR*)> zones(opendir(root.c_str()), closedir);
    while (const dirent* entry = zones ? readdir(zones.get()) : nullptr) {
        const std::string zone = root + '/' + entry->d_name;
        const std::string name =
            std::string_view(entry->d_name).starts_with("intel-rapl:") ? textOf(zone + "/name") : "";
        if (!name.starts_with("package-") && !name.starts_with("dram"))
            continue;
        const auto range = numberIn(zone + "/max_energy_range_uj");
        const auto now = numberIn(zone + "/energy_uj");
        if (!range || !now) {
            counters_.clear(); // A part must not pass for the whole.
            return;
        }
        counters_.push_back({zone + "/energy_uj", *range, *now});
    }
}

std::optional<double> Rapl::takeJoules() {
    double microjoules = 0;
    bool whole = !counters_.empty();
    for (Counter& counter : counters_) {
        const auto now = numberIn(counter.file);
        whole = whole && now && counter.last <= counter.range;
        const std::uint64_t last = std::exchange(counter.last, now.value_or(UINT64_MAX));
        microjoules +=
            static_cast<double>(counter.last >= last ? counter.last - last : counter.range - last + counter.last);
    }
    return whole ? std::optional(microjoules * 1e-6) : std::nullopt;
}

} // namespace aira::power
