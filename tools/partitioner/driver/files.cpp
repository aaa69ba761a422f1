#include "files.hpp"

#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <iterator>
#include <unistd.h>
#include <utility>

namespace aira::driver {

bool isRegularFile(const Path& path) {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error);
}

bool isSameFile(const Path& a, const Path& b) {
    std::error_code error;
    return std::filesystem::equivalent(a, b, error);
}

std::optional<std::string> readFile(const Path& path) {
    if (!isRegularFile(path))
        return std::nullopt;
    std::ifstream file(path, std::ios::binary);
    if (!file)
        return std::nullopt;
    return std::string(std::istreambuf_iterator<char>(file), {});
}

bool writeFile(const Path& path, std::string_view text) {
    std::ofstream file(path, std::ios::binary);
    file << text;
    file.close();
    return file.good();
}

std::optional<Temporary> Temporary::folder() {
    for (const char* parent : {static_cast<const char*>(std::getenv("TMPDIR")), "/tmp"}) {
        if (!parent || *parent != '/')
            continue;
        std::string name = Path(parent) / "aira-cc-XXXXXX";
        if (mkdtemp(name.data()))
            return Temporary(name);
    }
    return std::nullopt;
}

std::optional<Temporary> Temporary::fileBeside(const Path& neighbour) {
    // Clang records the name in the object, so it is random only if the usual one is taken.
    std::string name = neighbour.parent_path() / ("." + neighbour.filename().string() + ".aira");
    int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        name = neighbour.parent_path() / ".aira-XXXXXX";
        descriptor = mkstemp(name.data());
    }
    if (descriptor < 0)
        return std::nullopt;
    close(descriptor);
    return Temporary(name);
}

Temporary::Temporary(Temporary&& other) noexcept : path_(std::exchange(other.path_, {})) {}

Temporary& Temporary::operator=(Temporary&& other) noexcept {
    path_.swap(other.path_);
    return *this;
}

Temporary::~Temporary() {
    std::error_code ignored;
    if (!path_.empty())
        std::filesystem::remove_all(path_, ignored);
}

} // namespace aira::driver
