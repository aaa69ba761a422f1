#include "elf_file.hpp"

#include <algorithm>
#include <cstring>

namespace aira::driver {

template <typename T>
std::vector<T> ElfFile::read(uint64_t offset, uint64_t count) {
    if (offset > size_ || count > (size_ - offset) / sizeof(T))
        return {};
    std::vector<T> items(count);
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
    if (!file_)
        items.clear();
    return items;
}

ElfFile::ElfFile(const Path& path) {
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    if (error)
        return;
    file_.open(path, std::ios::binary);
    const auto headers = read<Elf64_Ehdr>(0, 1);
    if (headers.empty())
        return;
    const Elf64_Ehdr& header = headers.front();
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return;

    // Numbers too large for the file's header are kept in the first section's.
    const auto first = read<Elf64_Shdr>(header.e_shoff, 1);
    if (header.e_shoff == 0 || first.empty())
        return;
    sections_ = read<Elf64_Shdr>(header.e_shoff, header.e_shnum ? header.e_shnum : first.front().sh_size);
    namesSection_ = header.e_shstrndx == SHN_XINDEX ? first.front().sh_link : header.e_shstrndx;
}

bool ElfFile::hasSection(std::string_view name) {
    const std::string terminated = std::string(name) + '\0';
    return std::ranges::any_of(
        sections_, [&](const Elf64_Shdr& section) { return hasString(namesSection_, section.sh_name, terminated); });
}

bool ElfFile::needs(std::string_view library) {
    const auto dynamic = std::ranges::find(sections_, Elf64_Word{SHT_DYNAMIC}, &Elf64_Shdr::sh_type);
    if (dynamic == sections_.end())
        return false;
    const auto entries = read<Elf64_Dyn>(dynamic->sh_offset, dynamic->sh_size / sizeof(Elf64_Dyn));
    return std::ranges::any_of(entries, [&](const Elf64_Dyn& entry) {
        return entry.d_tag == DT_NEEDED && hasString(dynamic->sh_link, entry.d_un.d_val, library);
    });
}

bool ElfFile::hasString(uint64_t section, uint64_t offset, std::string_view text) {
    return section < sections_.size() && offset < sections_[section].sh_size &&
           std::ranges::equal(read<char>(sections_[section].sh_offset + offset, text.size()), text);
}

} // namespace aira::driver
