#pragma once

#include "files.hpp"

#include <cstdint>
#include <elf.h>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace aira::driver {

/// The sections of a 64-bit ELF file. Any other file, damaged ones included, reads as having none.
///
/// Every link asks these two questions, with or without OpenMP, so they are answered without starting a program.
class ElfFile {
public:
    explicit ElfFile(const Path& path);

    bool hasSection(std::string_view name);

    /// Whether it was linked against a shared library whose name starts with `library`.
    bool needs(std::string_view library);

private:
    /// Empty unless all `count` items lie inside the file.
    template <typename T>
    std::vector<T> read(uint64_t offset, uint64_t count);

    /// Whether the string at `offset` in the string table `section` starts with `text`.
    bool hasString(uint64_t section, uint64_t offset, std::string_view text);

    std::ifstream file_;
    uint64_t size_ = 0;
    uint64_t namesSection_ = 0;
    std::vector<Elf64_Shdr> sections_;
};

} // namespace aira::driver
