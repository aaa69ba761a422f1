#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace aira::driver {

using Path = std::filesystem::path;

bool isRegularFile(const Path& path);
bool isSameFile(const Path& a, const Path& b);

/// Reads regular files only: reading a pipe would take its content from the host compiler.
std::optional<std::string> readFile(const Path& path);
bool writeFile(const Path& path, std::string_view text);

/// A file or folder that is removed with this object.
class Temporary {
public:
    /// A private folder under TMPDIR, or else under /tmp.
    static std::optional<Temporary> folder();

    /// A hidden, empty file in the folder of `neighbour`.
    static std::optional<Temporary> fileBeside(const Path& neighbour);

    Temporary(Temporary&& other) noexcept;
    Temporary& operator=(Temporary&& other) noexcept;
    ~Temporary();

    const Path& path() const { return path_; }

private:
    explicit Temporary(Path path) : path_(std::move(path)) {}

    Path path_;
};

} // namespace aira::driver
