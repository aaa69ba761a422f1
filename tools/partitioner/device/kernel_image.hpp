#pragma once

#include "device/expressions.hpp"
#include "features/features.hpp"
#include "plan/kernel_plan.hpp"

#include <algorithm>

/// The results of the passes: image.h's tables, with the strings that they point to.
namespace aira {

template <class Record>
struct Named {
    Record record;
    std::string name;
};

/// One kernel. Only the first four fields mean anything where there is an obstacle.
struct KernelImage {
    KernelPlan plan;
    std::string instance;
    Verdict obstacle;
    Features features{};

    std::uint64_t codeHash = 0;
    std::int32_t flags = 0;
    Expression instructions = kUnknown;
    Expression floatOperations = kUnknown;
    Expression memoryBytes = kUnknown;
    Expression cpuCycles = kUnknown;
    Expression cpuScattered = kUnknown;
    Expression atomics = kUnknown;
    Expression apart = kUnknown;
    std::uint32_t parameterBytes = 0;
    std::uint32_t resultBytes = 0;
    std::uint32_t partialBytes = 0;
    std::vector<aira_expression> expressions;
    std::vector<std::string> globals; ///< The symbols that AIRA_OP_GLOBAL numbers, until the image renumbers them.
    std::vector<Named<aira_access>> accesses;
    std::vector<aira_parameter> parameters;
    std::vector<Named<aira_result>> results;
    std::vector<Named<aira_uniform>> uniforms;
    std::vector<Named<aira_variant>> variants; ///< Named by their entries.
    aira_sweep sweep{};
    size_t innerDimensions = 0; ///< How many inner loops the first variant runs in parallel.
    std::string unsplit;        ///< Why it is not an AIRA_KERNEL_SPLITS.
    bool widens = false;        ///< It has a variant for few iterations.
    bool usesLanes = false;
    unsigned tile = 1;   ///< How many items a thread runs together in a large launch.
    bool staged = false; ///< Those take loads through shared memory.
    bool unrolled = false;

    /// Until the image numbers its modules, a variant's is 1 for a fallback and 0 otherwise.
    [[nodiscard]] bool hasCodeIn(std::int32_t module) const {
        return !obstacle && std::ranges::any_of(variants, [&](const auto& v) { return v.record.module == module; });
    }
};

struct Code {
    aira_code_kind kind = AIRA_CODE_PTX;
    int architecture = 0;
    std::string bytes;
};

struct ModuleImage {
    std::string name;
    std::vector<Code> codes;
};

struct Image {
    std::vector<KernelImage> kernels;
    std::vector<ModuleImage> modules;
    std::vector<std::pair<std::string, std::uint64_t>> globals; ///< Symbols and sizes.
    std::int32_t flags = 0;
    std::vector<std::string> warnings;
};

} // namespace aira
