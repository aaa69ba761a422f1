#include "emit/device_source.hpp"

#include "emit/loop_bounds.hpp"
#include "emit/text_edits.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace aira {

using llvm::formatv;

namespace {

constexpr llvm::StringLiteral kMarkers = R"(#define register
#ifdef __cplusplus
extern "C" {
#endif
void aira_device_kernel(int, const char*); // site, instance
void aira_device_reduction(int, const char*, int, const volatile void*); // site, instance, slot, variable
void aira_device_bind(int, const volatile void*, unsigned long); // slot, variable, size
void aira_device_extent(int, unsigned long); // slot, value
long aira_device_index(int); // level
#ifdef __cplusplus
}
#endif
)";

std::string instanceOf(const Site& site) {
    return site.inTemplate ? "aira_instance<" + site.local("tag") + ">()" : "0";
}

std::string lineOf(const Site& site) {
    return site.resumeAtPragma.substr(0, site.resumeAtPragma.rfind('\n') + 1);
}

std::string openKernel(const Site& site, bool cxx) {
    std::string text = "{ " + llvm::join(declareBounds(site), " ");
    if (site.inTemplate)
        text += " struct " + site.local("tag") + " {};";
    text += formatv("{0}#pragma omp parallel{0}{{ aira_device_kernel({1}, {2});", lineOf(site), site.number,
                    instanceOf(site));
    for (const auto& [slot, capture] : llvm::enumerate(site.plan.captures))
        text +=
            capture.sharing == Sharing::Extent
                ? formatv(" aira_device_extent({0}, (unsigned long)({1}));", slot, capture.expression).str()
                : formatv(" aira_device_bind({0}, {1}, sizeof({2}));", slot, addressOf(capture.name, cxx), capture.name)
                      .str();
    for (const std::string& declaration : site.derived)
        text += " { " + declaration;
    return text + site.resumeAfterPragma;
}

std::string closeKernel(const Site& site, bool cxx) {
    std::string text = " " + std::string(site.derived.size() + 1, '}');
    for (const auto& [slot, capture] : llvm::enumerate(site.plan.captures))
        if (capture.sharing == Sharing::Reduction && !capture.elementwise)
            text += formatv(" _Pragma({0}) {{ aira_device_reduction({1}, {2}, {3}, {4}); }",
                            quoteForC("omp parallel reduction(" + capture.reduction + " : " + capture.name + ")"),
                            site.number, instanceOf(site), slot, addressOf(capture.name, cxx));
    return text + " }";
}

void writeIteration(const Site& site, TextEdits& edits) {
    for (const auto& [level, loop] : llvm::enumerate(site.loops)) {
        const std::string value = counterAt(site, level, formatv("aira_device_index({0})", level));
        edits.replace(loop.header,
                      formatv("{{ {0} = {1}; do{2}", loop.declaration.empty() ? loop.counter : loop.declaration, value,
                              loop.resumeAfterHeader));
        edits.close(loop.bodyEnd, " while (0); }");
    }
    for (const auto& [index, section] : llvm::enumerate(site.sections)) {
        edits.replace(section.pragma, formatv("if (aira_device_index(0) == {0}) {{", index));
        edits.close(section.end, " }");
    }
}

/// The kernel names variables that the loop's clauses used to make private, which `default(none)` would refuse.
void dropDefaultClause(const Site& site, std::string_view text, TextEdits& edits) {
    static const llvm::Regex clause(R"(default[ \t]*\([ \t]*none[ \t]*\))");
    const llvm::StringRef pragma = text.substr(site.pragma.begin, site.pragma.end - site.pragma.begin);
    if (llvm::SmallVector<llvm::StringRef> match; clause.match(pragma, &match)) {
        const auto begin = static_cast<unsigned>(match.front().data() - text.data());
        edits.replace({begin, begin + static_cast<unsigned>(match.front().size())}, "default(shared)");
    }
}

} // namespace

std::string emitDeviceSource(const std::string& path, std::string_view text, const SourcePlan& plan, bool cxx) {
    TextEdits edits;
    for (const Site& site : plan.sites) {
        if (site.hasStub && site.plan.obstacle)
            dropDefaultClause(site, text, edits);
        if (site.plan.obstacle)
            continue;
        edits.replace(site.pragma, openKernel(site, cxx));
        edits.close(site.end, closeKernel(site, cxx));
        writeIteration(site, edits);
    }
    return kMarkers.str() + "#line 1 " + quoteForC(path) + "\n" + edits.apply(text) + "\n";
}

} // namespace aira
