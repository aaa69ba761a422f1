#include "dispatch/surroundings.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace aira {
namespace {

/// The line of a file in /proc that holds `key`, if it is near the top.
std::string lineOf(const std::string& path, std::string_view key) {
    std::array<char, 256> buffer{};
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return "";
    const std::string_view text(buffer.data(), std::max<ssize_t>(read(descriptor, buffer.data(), buffer.size()), 0));
    close(descriptor);
    const std::string_view rest = text.substr(std::min(text.find(key), text.size()));
    return std::string(rest.substr(0, rest.find('\n')));
}

} // namespace

std::string describeHardware() {
    std::string description = lineOf("/proc/cpuinfo", "model name");
    const std::string gpus = "/proc/driver/nvidia/gpus/";
    if (DIR* folder = opendir(gpus.c_str())) {
        while (const dirent* entry = readdir(folder))
            description += lineOf(gpus + entry->d_name + "/information", "Model");
        closedir(folder);
    }
    return description;
}

/// Not dladdr, which takes a lock that the main thread holds while a library's constructor runs.
std::string folderOfThisLibrary() {
    std::string path;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* data) {
            const auto here = reinterpret_cast<std::uintptr_t>(&folderOfThisLibrary) - object->dlpi_addr;
            for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
                if (segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz) {
                    *static_cast<std::string*>(data) = object->dlpi_name;
                    return 1;
                }
            }
            return 0;
        },
        &path);
    return path.substr(0, path.rfind('/') + 1);
}

} // namespace aira
