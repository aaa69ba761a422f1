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

    struct Function {
        std::string name;
        std::string code; ///< Its bytes and relocations: the same for two functions only if they do the same.
    };

    /// In a relocatable object, the functions that have `part` in their names.
    std::vector<Function> functionsNamed(std::string_view part);

private:
    template <typename T>
    std::vector<T> contents(const Elf64_Shdr& section);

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
