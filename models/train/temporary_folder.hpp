#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace aira::train {

/// It is removed with all that it holds. Its path is empty if it could not be made.
class TemporaryFolder {
public:
    TemporaryFolder() {
        std::error_code missing;
        std::string pattern = std::filesystem::temp_directory_path(missing) / "aira-train-XXXXXX";
        if (!missing && mkdtemp(pattern.data()) != nullptr)
            path_ = pattern;
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

} // namespace aira::train
