#include "emit/image_source.hpp"

#include "device/pack_unit.hpp"
#include "kernel/source_text.hpp"

#include <aira/stub.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aira {

using llvm::formatv;

namespace {

constexpr llvm::StringLiteral kOpening =
    R"(/* The device code of a program, and what libaira needs to launch it. Written by aira-partition. */
#include <aira/image.h>
#include <aira/stub.h>

AIRA_QUIET_BEGIN
#ifdef __cplusplus
extern "C" {
#endif
int omp_get_max_threads(void), omp_get_num_threads(void), omp_get_thread_num(void), omp_get_level(void);
int omp_get_active_level(void), omp_get_max_active_levels(void), omp_get_thread_limit(void);
void omp_set_num_threads(int);
extern struct aira_array __start_aira_arrays[] __attribute__((weak, visibility("hidden")));
extern struct aira_array __stop_aira_arrays[] __attribute__((weak, visibility("hidden")));
)";

constexpr llvm::StringLiteral kClosing = R"(
    __start_aira_arrays, __stop_aira_arrays,
    {omp_get_max_threads, omp_set_num_threads, omp_get_num_threads, omp_get_thread_num, omp_get_level,
     omp_get_active_level, omp_get_max_active_levels, omp_get_thread_limit}};

__attribute__((constructor(101))) static void add_image(void) { aira_image_add(&image); }
__attribute__((destructor(101))) static void remove_image(void) { aira_image_remove(&image); }
#ifdef __cplusplus
}
#endif
AIRA_QUIET_END
)";

std::string optionalText(const std::string& text) {
    return text.empty() ? "0" : quoteForC(text);
}

std::string integer(std::int64_t value) {
    return value == INT64_MIN ? "INT64_MIN" : std::to_string(value);
}

class ImageWriter {
public:
    std::string run(const Image& image) {
        std::vector<std::string> modules;
        modules.reserve(image.modules.size());
        for (const ModuleImage& module : image.modules)
            modules.push_back(row(module.codes.size(),
                                  table("aira_code", module.codes, [&](const Code& code) { return describe(code); })));
        std::vector<std::string> kernels;
        for (const KernelImage& kernel : image.kernels)
            if (!kernel.plan.obstacle)
                kernels.push_back(describe(kernel));
        const auto same = [](const std::string& text) { return text; };
        const std::string tables =
            row(AIRA_ABI_VERSION, image.flags, kernels.size(), modules.size(), image.globals.size(),
                table("aira_kernel", kernels, same), table("aira_module", modules, same),
                table("aira_global", image.globals,
                      [&](const auto& global) { return describe(global.first, global.second); }));
        return kOpening.str() + text_ +
               "\nstatic const struct aira_image image = " + tables.substr(0, tables.size() - 1) + "," + kClosing.str();
    }

private:
    template <class... Fields>
    static std::string row(const Fields&... fields) {
        return "{" + llvm::join(std::vector<std::string>{formatv("{0}", fields).str()...}, ", ") + "}";
    }

    /// Defines an array, and returns its name.
    template <class Item, class Describe>
    std::string table(const std::string& type, const std::vector<Item>& items, Describe describe) {
        std::string rows;
        for (const Item& item : items)
            rows += "    " + describe(item) + ",\n";
        const std::string name = type.substr(type.find('_') + 1) + "s_" + std::to_string(count_++);
        if (!items.empty())
            text_ += formatv("static const struct {0} {1}[] = {{\n{2}};\n", type, name, rows);
        return items.empty() ? "0" : name;
    }

    /// Defines an array, unless an equal one exists, and returns its name.
    std::string define(llvm::StringRef bytes) {
        std::string& name = arrays_[bytes];
        if (!name.empty())
            return name;
        name = "bytes_" + std::to_string(count_++);
        text_ += "static const char " + name + "[] __attribute__((aligned(16))) =";
        constexpr size_t kLine = 1024;
        for (size_t at = 0; at < bytes.size(); at += kLine)
            text_ += "\n    " + quoteForC(bytes.substr(at, kLine));
        text_ += ";\n";
        return name;
    }

    std::string describe(const Code& code) {
        return row(static_cast<int>(code.kind), code.architecture, "(const unsigned char*)" + define(code.bytes),
                   code.bytes.size() + (code.kind == AIRA_CODE_PTX ? 1 : 0));
    }

    std::string describe(const std::string& symbol, std::uint64_t size) {
        const std::string name = "global_" + std::to_string(count_++);
        text_ += formatv("extern char {0}[] __asm__({1}) __attribute__((weak));\n", name, quoteForC(symbol));
        return row(name, size, quoteForC(displayName(symbol)));
    }

    static std::string describe(const aira_sweep& s) {
        return row(s.most_steps, s.tile_rows, s.tile_columns, s.reach_rows, s.reach_columns, s.from, s.to, s.pitch,
                   s.lowest, s.highest, s.rows, s.columns);
    }

    std::string describe(const KernelImage& found) {
        const KernelImage empty{};
        const KernelImage& k = found.obstacle ? empty : found;
        std::vector<std::string> features;
        for (const double feature : found.features)
            features.push_back(formatv("{0:e6}", feature));
        return row(
            quoteForC(found.plan.id), optionalText(found.instance),
            found.obstacle ? quoteForC(found.obstacle->reason()) : "0", std::to_string(found.codeHash) + "UL", k.flags,
            "{" + llvm::join(features, ", ") + "}", k.instructions, k.floatOperations, k.memoryBytes, k.cpuCycles,
            k.cpuScattered, k.atomics, k.apart, k.parameterBytes, k.resultBytes, k.partialBytes, k.expressions.size(),
            k.accesses.size(), k.parameters.size(), k.results.size(), k.uniforms.size(), k.variants.size(),
            table("aira_expression", k.expressions,
                  [](const aira_expression& e) { return row(e.op, e.a, e.b, integer(e.value)); }),
            table("aira_access", k.accesses,
                  [](const Named<aira_access>& n) {
                      const aira_access& a = n.record;
                      return row(a.flags, a.pointer, a.through, a.begin, a.end, a.group, a.offset, a.stride,
                                 quoteForC(n.name), a.element, a.fills);
                  }),
            table("aira_parameter", k.parameters, [](const aira_parameter& p) { return row(p.index, p.offset); }),
            table("aira_result", k.results,
                  [](const Named<aira_result>& n) {
                      return row(n.record.slot, n.record.offset, n.record.size, quoteForC(n.name), n.record.element);
                  }),
            table("aira_uniform", k.uniforms,
                  [](const Named<aira_uniform>& n) { return row(n.record.slot, n.record.size, quoteForC(n.name)); }),
            table("aira_variant", k.variants,
                  [](const Named<aira_variant>& n) {
                      const aira_variant& v = n.record;
                      return row(quoteForC(n.name), v.module, v.flags, v.condition, v.items, v.scratch_bytes,
                                 v.block_threads, v.scattered, v.enough_items, v.lanes);
                  }),
            describe(k.sweep));
    }

    std::string text_;
    std::map<llvm::StringRef, std::string> arrays_;
    unsigned count_ = 0;
};

} // namespace

std::string emitImageSource(const Image& image) {
    return ImageWriter().run(image);
}

} // namespace aira
