#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace aira {

class TemporaryFolder {
public:
    TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "aira-XXXXXX") {
        if (mkdtemp(path_.data()) == nullptr)
            throw std::runtime_error("cannot create " + path_);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    ~TemporaryFolder() { std::filesystem::remove_all(path_); }

    [[nodiscard]] const std::string& path() const { return path_; }

    void write(const std::string& name, const std::string& text) const {
        const auto file = std::filesystem::path(path_) / name;
        std::filesystem::create_directories(file.parent_path());
        std::ofstream(file) << text;
    }

private:
    std::string path_;
};

} // namespace aira
