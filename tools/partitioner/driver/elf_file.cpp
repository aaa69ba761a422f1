#include "elf_file.hpp"

#include <algorithm>
#include <cstring>
#include <map>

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

template <typename T>
std::vector<T> ElfFile::contents(const Elf64_Shdr& section) {
    return read<T>(section.sh_offset, section.sh_size / sizeof(T));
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

std::vector<ElfFile::Function> ElfFile::functionsNamed(std::string_view part) {
    const auto table = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
    if (table == sections_.end() || table->sh_link >= sections_.size())
        return {};
    std::vector<char> names = contents<char>(sections_[table->sh_link]);
    names.push_back('\0');
    std::map<uint64_t, std::map<uint64_t, Elf64_Rela>> relocations; // by section and offset
    for (const Elf64_Shdr& section : sections_)
        if (section.sh_type == SHT_RELA && section.sh_info < sections_.size() &&
            (sections_[section.sh_info].sh_flags & SHF_EXECINSTR) != 0)
            for (const Elf64_Rela& relocation : contents<Elf64_Rela>(section))
                relocations[section.sh_info][relocation.r_offset] = relocation;

    std::vector<Function> functions;
    for (const Elf64_Sym& symbol : contents<Elf64_Sym>(*table)) {
        const std::string_view name = &names[std::min<size_t>(symbol.st_name, names.size() - 1)];
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || name.find(part) == name.npos ||
            symbol.st_shndx >= sections_.size())
            continue;
        const auto bytes = read<char>(sections_[symbol.st_shndx].sh_offset + symbol.st_value, symbol.st_size);
        std::string code(bytes.begin(), bytes.end());
        const auto& all = relocations[symbol.st_shndx];
        for (auto at = all.lower_bound(symbol.st_value); at != all.lower_bound(symbol.st_value + bytes.size()); ++at)
            code += " " + std::to_string(at->first - symbol.st_value) + " " + std::to_string(at->second.r_info) + " " +
                    std::to_string(at->second.r_addend);
        functions.push_back({std::string(name), std::move(code)});
    }
    return functions;
}

bool ElfFile::hasString(uint64_t section, uint64_t offset, std::string_view text) {
    return section < sections_.size() && offset < sections_[section].sh_size &&
           std::ranges::equal(read<char>(sections_[section].sh_offset + offset, text.size()), text);
}

} // namespace aira::driver
