#include "memory/redirect.hpp"

#include "memory/range.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <span>

namespace aira::memory {
namespace {

using StandInFor = std::function<void*(std::string_view name)>;

class Importer {
public:
    explicit Importer(const dl_phdr_info& info) : base_(info.dlpi_addr) {
        for (const ElfW(Phdr) & segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
            const Range bytes = Range::clamped(base_ + segment.p_vaddr, segment.p_memsz);
            if (segment.p_type == PT_LOAD)
                extent_ = {extent_.empty() ? bytes.begin : extent_.begin, bytes.end};
            else if (segment.p_type == PT_DYNAMIC)
                dynamic_ = {reinterpret_cast<const ElfW(Dyn)*>(bytes.begin), bytes.size() / sizeof(ElfW(Dyn))};
            else if (segment.p_type == PT_GNU_RELRO) // rounded as the loader does
                readOnly_ = {roundDown(bytes.begin, kPageBytes), roundDown(bytes.end, kPageBytes)};
        }
    }

    [[nodiscard]] bool holds(const void* address) const { return extent_.holds(addressOf(address)); }

    [[nodiscard]] bool redirect(const StandInFor& standInFor) const {
        return redirect(DT_JMPREL, DT_PLTRELSZ, standInFor) && redirect(DT_RELA, DT_RELASZ, standInFor);
    }

private:
    [[nodiscard]] Address entry(ElfW(Sxword) tag) const {
        const auto found = std::ranges::find(dynamic_, tag, &ElfW(Dyn)::d_tag);
        return found != dynamic_.end() ? found->d_un.d_val : 0;
    }

    /// The loader has added the base already, unless the dynamic section is read-only.
    template <class Item>
    [[nodiscard]] const Item* table(ElfW(Sxword) tag) const {
        const Address address = entry(tag);
        return reinterpret_cast<const Item*>(address < base_ ? base_ + address : address);
    }

    [[nodiscard]] bool redirect(ElfW(Sxword) tag, ElfW(Sxword) sizeTag, const StandInFor& standInFor) const {
        const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
        const auto* names = table<char>(DT_STRTAB);
        for (const auto& relocation : std::span(table<ElfW(Rela)>(tag), entry(sizeTag) / sizeof(ElfW(Rela)))) {
            const auto type = ELF64_R_TYPE(relocation.r_info);
            if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64)
                continue;
            const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
            void* standIn = symbol.st_shndx == SHN_UNDEF ? standInFor(names + symbol.st_name) : nullptr;
            if (standIn != nullptr && !store(base_ + relocation.r_offset, standIn))
                return false;
        }
        return true;
    }

    [[nodiscard]] bool store(Address slot, void* value) const {
        void* page = pointerTo(roundDown(slot, kPageBytes));
        if (readOnly_.holds(slot) && mprotect(page, kPageBytes, PROT_READ | PROT_WRITE) != 0)
            return false;
        *reinterpret_cast<void**>(slot) = value;
        return !readOnly_.holds(slot) || mprotect(page, kPageBytes, PROT_READ) == 0;
    }

    Address base_;
    std::span<const ElfW(Dyn)> dynamic_;
    Range extent_;
    Range readOnly_;
};

} // namespace

bool redirectImports(const StandInFor& standInFor, const void* onlyIn) {
    auto visit = [&](const Importer& object) {
        return (onlyIn != nullptr && !object.holds(onlyIn)) || object.redirect(standInFor);
    };
    const auto forward = [](dl_phdr_info* info, std::size_t, void* context) {
        return (*static_cast<decltype(visit)*>(context))(Importer(*info)) ? 0 : 1;
    };
    return dl_iterate_phdr(forward, &visit) == 0;
}

bool isLinkageStub(void* function) {
    Dl_info info;
    ElfW(Sym)* symbol = nullptr;
    return dladdr1(function, &info, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
           symbol->st_shndx == SHN_UNDEF;
}

} // namespace aira::memory
