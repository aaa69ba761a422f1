#include "device/architectures.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <set>

namespace aira {

std::vector<int> defaultArchitectures() {
    // By the high byte of the PCI device number. Asking the driver would take longer than most links.
    const std::map<unsigned, int> chips{{0x1d, 70},  {0x1e, 75},  {0x1f, 75},  {0x20, 80},  {0x21, 75}, {0x22, 86},
                                        {0x23, 90},  {0x24, 86},  {0x25, 86},  {0x26, 89},  {0x27, 89}, {0x28, 89},
                                        {0x29, 100}, {0x2b, 120}, {0x2c, 120}, {0x2d, 120}, {0x2f, 120}};
    std::set<int> found;
    std::error_code noDriver;
    for (const auto& entry : std::filesystem::directory_iterator("/sys/bus/pci/drivers/nvidia", noDriver)) {
        unsigned device = 0;
        std::ifstream(entry.path() / "device") >> std::hex >> device;
        if (const auto chip = chips.find(device >> 8); chip != chips.end())
            found.insert(chip->second);
    }
    return found.empty() ? std::vector{90} : std::vector(found.begin(), found.end());
}

} // namespace aira
