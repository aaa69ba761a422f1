#include "device/cuda_modules.hpp"

#include <algorithm>

namespace aira::cuda {
namespace {

/// Those that can run on an architecture, the newest first.
std::vector<const aira_code*> usableCodes(const aira_module& module, aira_code_kind kind, int architecture) {
    std::vector<const aira_code*> codes;
    for (const aira_code& code : std::span(module.codes, module.code_count)) {
        const bool sameFamily = code.architecture / 10 == architecture / 10;
        if (code.kind == kind && code.architecture <= architecture && (kind == AIRA_CODE_PTX || sameFamily))
            codes.push_back(&code);
    }
    std::ranges::sort(codes, std::greater(), &aira_code::architecture);
    return codes;
}

DeviceStatus noCodeFor(int architecture) {
    return {DeviceStatus::Code::Refused,
            "the program holds no code for this GPU (sm_" + std::to_string(architecture) + ")"};
}

} // namespace

std::string withOnlyEntry(std::string_view ptx, std::string_view entry) {
    constexpr std::string_view kStart = "\n.visible .entry ";
    constexpr std::string_view kEnd = "\n}";
    std::string kept;
    for (std::size_t start = 0, end = 0; (start = ptx.find(kStart)) != std::string_view::npos &&
                                         (end = ptx.find(kEnd, start)) != std::string_view::npos;
         ptx.remove_prefix(end + kEnd.size())) {
        const std::string_view name = ptx.substr(start + kStart.size());
        kept += ptx.substr(0, name.substr(0, name.find('(')) == entry ? end + kEnd.size() : start);
    }
    return kept += ptx;
}

Modules::Loaded Modules::load(const void* code) const {
    Handle handle = nullptr;
    DeviceStatus status = driver_.check(driver_.moduleLoad(&handle, code), "loading its code");
    return {status.ok() ? handle : nullptr, std::move(status)};
}

Modules::Loaded Modules::loadMachineCode(const aira_module& module, int architecture) const {
    Loaded loaded{nullptr, noCodeFor(architecture)};
    for (const aira_code* code : usableCodes(module, AIRA_CODE_CUBIN, architecture)) {
        if ((loaded = load(code->bytes)).status.ok())
            break;
    }
    return loaded;
}

Modules::Loaded Modules::compile(const aira_module& module, const char* entry, int architecture) const {
    const std::vector<const aira_code*> codes = usableCodes(module, AIRA_CODE_PTX, architecture);
    if (codes.empty())
        return modules_.at(&module).machineCode;
    return load(withOnlyEntry(reinterpret_cast<const char*>(codes.front()->bytes), entry).c_str());
}

DeviceStatus Modules::findFunction(const aira_module& module, const char* entry, int architecture, Handle& function) {
    const auto [position, isNew] = modules_.try_emplace(&module);
    auto& [machineCode, entries] = position->second;
    if (isNew)
        machineCode = loadMachineCode(module, architecture);
    if (!machineCode.status.ok() && !entries.contains(entry))
        entries[entry] = compile(module, entry, architecture);
    const Loaded& loaded = machineCode.status.ok() ? machineCode : entries.at(entry);
    return loaded.status.ok()
               ? driver_.check(driver_.moduleFunction(&function, loaded.handle, entry), "looking up a kernel")
               : loaded.status;
}

Result Modules::unload(const aira_module& module) {
    const Module gone = std::move(modules_.extract(&module).mapped());
    const auto release = [&](const Loaded& loaded) {
        return loaded.handle != nullptr ? driver_.moduleUnload(loaded.handle) : kSuccess;
    };
    Result result = release(gone.machineCode);
    for (const auto& [entry, loaded] : gone.entries)
        result = std::max(result, release(loaded));
    return result;
}

} // namespace aira::cuda
