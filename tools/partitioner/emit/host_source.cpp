#include "emit/host_source.hpp"

#include "emit/component_source.hpp"
#include "emit/loop_bounds.hpp"
#include "emit/text_edits.hpp"
#include "emit/version_source.hpp"

#include <aira/stub.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include <array>

namespace aira {

using llvm::formatv;

namespace {

using Lines = std::vector<std::string>;

class StubWriter {
public:
    StubWriter(const Site& site, std::string_view text, llvm::ArrayRef<StackArray> arrays, HostSourceStyle style,
               TextEdits& edits)
        : site_(site), plan_(site.plan), text_(text), arrays_(arrays), style_(style), edits_(edits) {}

    void writeLoop() const {
        const std::string loop = site_.local("loop");
        Lines lines = declareSite();
        if (division() != nullptr)
            lines.push_back(formatv("unsigned long {0} = 0; void* {1} = 0; for (;;) {{", site_.local("done"),
                                    site_.local("split")));
        if (!plan_.obstacle)
            llvm::append_range(lines, fillSlots());
        const std::string instance = site_.inTemplate ? "aira_instance<" + site_.local("tag") + ">()" : "0";
        // No field is named: the user may have a macro called `threads` or `iterations`.
        const std::string work =
            plan_.obstacle ? "0, 0, 0" : instance + ", " + site_.local("slots") + ", " + iterations();
        lines.push_back(formatv("struct aira_loop {0} = {{&{1}, {2}, (int)({3}), {4}, 0, 0, {{0}};", loop,
                                site_.local("site"), work, site_.threads, divisibility()));
        if (site_.versions)
            lines.push_back(emitVersionOffer(site_));
        lines.push_back(
            formatv("int {0} = aira_loop_begin ? aira_loop_begin(&{1}) : 0;", site_.local("outcome"), loop));
        if (division() != nullptr)
            llvm::append_range(lines, moveBounds(*division()));
        if (const Lines results = plan_.obstacle ? Lines() : copyResults(); !results.empty()) {
            lines.push_back(formatv("if ({0} == AIRA_DONE_LEADER) {{", site_.local("outcome")));
            for (const std::string& result : results)
                lines.push_back("    " + result);
            lines.emplace_back("}");
        }
        lines.emplace_back("AIRA_QUIET_END");
        // The barrier publishes thread 0's results, and finishes tasks as the loop's own barrier would.
        const char* barrier = plan_.kind == SiteKind::TeamLoop ? "{ _Pragma(\"omp barrier\") }" : "{}";
        lines.push_back(formatv("if ({0}) {1} else {{", site_.local("outcome"), barrier));
        if (site_.versions)
            lines.push_back(emitVersions(site_, text_, arrays_, {style_.cxx, style_.fastMath}));
        edits_.open(site_.pragma.begin, layOut(lines));
        std::string ending = formatv(" AIRA_THEN {0}if (aira_loop_end) aira_loop_end(&{1}); ", refreshResults(), loop);
        // The parts give the threads other iterations than the whole would, so a `nowait` no longer holds.
        if (division() != nullptr)
            ending += formatv("{0} += {1}.aira_part; if ({0} != 0) {2} } if ({1}.aira_part == 0) break; ",
                              site_.local("done"), loop, barrier);
        edits_.close(site_.end, ending + "} }");
    }

    void writeRegion() const {
        const std::string region = site_.local("region");
        Lines lines = declareSite();
        lines.push_back(
            formatv("struct aira_region {0} = {{&{1}, (int)({2}), {{0}};", region, site_.local("site"), site_.threads));
        lines.push_back(formatv("if (aira_region_begin) aira_region_begin(&{0});", region));
        lines.emplace_back("AIRA_QUIET_END");
        edits_.open(site_.pragma.begin, layOut(lines));
        edits_.close(site_.end, formatv(" AIRA_THEN if (aira_region_end) aira_region_end(&{0}); }", region));

        constexpr std::string_view kKeyword = "parallel";
        const size_t keyword = text_.substr(0, site_.pragma.end).find(kKeyword, site_.pragma.begin);
        if (!site_.joinsTeam || keyword == std::string_view::npos)
            return;
        const std::string member = site_.local("member");
        edits_.open(keyword + kKeyword.size(), " shared(" + region + ")");
        edits_.open(site_.pragma.end,
                    formatv("{0}{{ struct aira_member {1}; if (aira_region_join) aira_region_join(&{2}, &{1}); {{",
                            site_.resumeAfterPragma.substr(0, site_.resumeAfterPragma.rfind('\n') + 1), member,
                            region));
        edits_.close(site_.end, formatv(" } if (aira_region_leave) aira_region_leave(&{0}); }", member));
    }

private:
    [[nodiscard]] const Division* division() const {
        if (plan_.obstacle || site_.loops.empty())
            return nullptr;
        const std::optional<Division>& found = site_.loops.front().division;
        return found ? &*found : nullptr;
    }

    /// aira_loop's `trips`, `done` and `aira_split`. A loop whose counter covers more than an `int` can is left whole.
    [[nodiscard]] std::string divisibility() const {
        if (division() == nullptr)
            return "0, 0, 0";
        return formatv("{0} != 0 && {0} <= 0x7fffffffUL / {1} ? {0} : 0, {2}, {3}", site_.local("count", 0),
                       site_.local("step", 0), site_.local("done"), site_.local("split"));
    }

    /// Parts are taken from the end of the loop, so that what is left for a device still starts where it expects.
    [[nodiscard]] Lines moveBounds(const Division& division) const {
        const LoopText& loop = site_.loops.front();
        const auto move = [&](TextSpan bound, bool up, const std::string& distance) {
            edits_.open(bound.begin, "(");
            edits_.close(bound.end, (up ? ") + " : ") - ") + distance);
        };
        move(division.lower, loop.ascends(), site_.local("skip"));
        move(division.upper, !loop.ascends(), site_.local("trim"));
        edits_.open(loop.header.end, loop.resumeAfterHeader);
        const std::string part = site_.local("loop") + ".aira_part";
        const std::string step = site_.local("step", 0);
        const std::string skipped = site_.local("loop") + ".aira_skipped";
        if (division.defaultClause)
            edits_.open(*division.defaultClause,
                        formatv("firstprivate({0}, {1}) ", site_.local("skip"), site_.local("trim")));
        return {formatv("{0} {1} = ({0})({2} != 0 ? ({3} - {4} - {2}) * {5} : 0);", loop.type, site_.local("skip"),
                        part, site_.local("count", 0), skipped, step),
                formatv("{0} {1} = ({0})(({2} += {3}) * {4});", division.upperType, site_.local("trim"),
                        site_.local("done"), skipped, step),
                formatv("{0} = {1}.aira_split;", site_.local("split"), site_.local("loop"))};
    }

    [[nodiscard]] std::string layOut(const Lines& lines) const {
        const std::string indent = site_.resumeAtPragma.substr(site_.resumeAtPragma.rfind('\n') + 1);
        const std::string separator = style_.readable ? "\n" + indent + "    " : " ";
        return "{" + separator + llvm::join(lines, separator) + site_.resumeAtPragma;
    }

    [[nodiscard]] std::string iterations() const {
        Lines counts;
        for (const unsigned slot : plan_.countSlots)
            counts.push_back(plan_.captures[slot].name);
        return llvm::join(counts, " * ");
    }

    [[nodiscard]] Lines declareSite() const {
        constexpr std::array kKinds{"AIRA_SITE_PARALLEL_LOOP", "AIRA_SITE_TEAM_LOOP", "AIRA_SITE_REGION"};
        Lines lines{"AIRA_QUIET_BEGIN",
                    formatv("static struct aira_site {0} = {{{1}, {2}, {3}, {4}, {5}, {6}, 0};", site_.local("site"),
                            AIRA_ABI_VERSION, kKinds.at(static_cast<size_t>(plan_.kind)), quoteForC(plan_.name),
                            quoteForC(plan_.id), plan_.obstacle ? quoteForC(plan_.obstacle->reason()) : "0",
                            quoteForC(site_.loopIds))};
        if (site_.inTemplate && !plan_.obstacle)
            lines.push_back("struct " + site_.local("tag") + " {};");
        return lines;
    }

    [[nodiscard]] Lines fillSlots() const {
        Lines lines = declareBounds(site_, division() != nullptr ? site_.local("done") : "");
        Lines addresses;
        for (const auto& [slot, capture] : llvm::enumerate(plan_.captures)) {
            const std::string copy = site_.local("copy", slot);
            if (capture.sharing == Sharing::Extent)
                lines.push_back(formatv("unsigned long {0} = (unsigned long)({1});", copy, capture.expression));
            else if (capture.passing == Passing::Copy)
                lines.push_back(formatv("__typeof__({0}) {1} = {0};", capture.name, copy));
            const std::string address =
                capture.passing == Passing::Copy ? "&" + copy : addressOf(capture.name, style_.cxx);
            addresses.push_back(capture.passing == Passing::Nothing ? "0" : "(void*)" + address);
        }
        lines.push_back(formatv("void* {0}[] = {{{1}};", site_.local("slots"), llvm::join(addresses, ", ")));
        return lines;
    }

    static bool comesBackInCopy(const Capture& capture) {
        return capture.passing == Passing::Copy && capture.written && capture.afterwards != Afterwards::Dead;
    }

    [[nodiscard]] Lines copyResults() const {
        Lines lines;
        for (const auto& [slot, capture] : llvm::enumerate(plan_.captures))
            if (comesBackInCopy(capture))
                lines.push_back(capture.name + " = " + site_.local("copy", slot) + ";");
        for (const auto& [level, loop] : llvm::enumerate(site_.loops))
            if (loop.finalValue)
                lines.push_back(formatv("if ({0} != 0) {1} = {2};", iterations(), loop.counter,
                                        counterAt(site_, level, "(long)" + site_.local("count", level))));
        return lines;
    }

    /// Lets AIRA_VERIFY see what the CPU version computed. In a team, other threads may still be at work on it.
    [[nodiscard]] std::string refreshResults() const {
        std::string text;
        for (const auto& [slot, capture] : llvm::enumerate(plan_.captures))
            if (!plan_.obstacle && plan_.kind == SiteKind::ParallelLoop && comesBackInCopy(capture) &&
                capture.sharing == Sharing::Reduction)
                text += site_.local("copy", slot) + " = " + capture.name + "; ";
        return text;
    }

    const Site& site_;
    const KernelPlan& plan_;
    std::string_view text_;
    llvm::ArrayRef<StackArray> arrays_;
    HostSourceStyle style_;
    TextEdits& edits_;
};

void moveArray(const StackArray& array, TextEdits& edits) {
    const auto rename = [&](unsigned offset, std::string name) {
        edits.replace({offset, offset + static_cast<unsigned>(array.name.size())}, std::move(name));
    };
    rename(array.declarator, formatv("(*aira_shape_{0})", array.number));
    if (array.zeros)
        edits.replace(*array.zeros, "{0}");
    edits.close(array.scope.begin, formatv(" AIRA_MOVE({0}, {1})\n#define {2} (*{3}){4}", array.number,
                                           array.zeros ? 1 : 0, array.name, array.pointer(), array.resumeAtBegin));
    for (const unsigned offset : array.inClauses)
        rename(offset, array.pointer());
    edits.open(array.scope.end, "\n#undef " + array.name + array.resumeAtEnd);
}

} // namespace

std::string emitHostSource(const std::string& path, std::string_view text, const SourcePlan& plan,
                           HostSourceStyle style) {
    TextEdits edits;
    bool templates = false;
    for (const TextSpan pragma : plan.airaPragmas)
        edits.erase(text, pragma);
    writeComponents(plan.components, edits);
    for (const auto& [index, local] : llvm::enumerate(plan.staticLocals))
        edits.close(
            local.end,
            formatv(" AIRA_QUIET_BEGIN static struct aira_array aira_array_{0} AIRA_LISTED = {{(const void*)&{1}, "
                    "sizeof {1}}; AIRA_QUIET_END{2}",
                    index, local.name, local.resume));
    for (const StackArray& array : plan.stackArrays)
        moveArray(array, edits);
    for (const Site& site : plan.sites) {
        if (!site.hasStub)
            continue;
        const StubWriter writer(site, text, plan.stackArrays, style, edits);
        if (site.plan.kind == SiteKind::Region)
            writer.writeRegion();
        else
            writer.writeLoop();
        templates |= site.inTemplate && !site.plan.obstacle;
    }
    for (const TimeLoop& loop : plan.timeLoops) {
        const std::uint64_t id = llvm::xxh3_64bits(path + ":" + std::to_string(loop.condition.begin));
        edits.open(loop.condition.begin, formatv("AIRA_TRIP({0:x}UL, ({1}), ({2}), {3}, {4}, (", id, loop.counter,
                                                 loop.bound, loop.step, loop.touches));
        edits.close(loop.condition.end, "))");
    }
    std::string source = "#line 1 " + quoteForC(path) + "\n" + edits.apply(text) + "\n\n";
    if (!plan.airaPragmas.empty()) // aira-cc looks for this.
        source += "/* Each #pragma aira has been obeyed, and taken out. */\n";
    if (templates)
        source +=
            "#include <typeinfo>\ntemplate <class Tag> const char* aira_instance() { return typeid(Tag).name(); }\n";
    return source;
}

std::string emitStaticAliases(const Unit& unit) {
    std::string text;
    for (const auto& [index, global] : llvm::enumerate(unit.globals))
        if (!global.aliasOf.empty())
            text += formatv("extern char aira_static_{0}[{1}] __asm__({2}) __attribute__((__alias__({3}), "
                            "__visibility__(\"hidden\")));\n",
                            index, std::max<std::uint64_t>(global.size, 1), quoteForC(global.symbol),
                            quoteForC(global.aliasOf));
    return text.empty() ? text : "AIRA_QUIET_BEGIN\n" + text + "AIRA_QUIET_END\n";
}

std::string emitUnitSection(const Unit& unit) {
    // Not allocated, so never loaded; retained, so that --gc-sections leaves it.
    return formatv(
        "AIRA_QUIET_BEGIN\n__asm__(\".pushsection {0},\\\"R\\\",@progbits\\n.ascii \\\"{1}\\\\n\\\"\\n.popsection\");\n"
        "AIRA_QUIET_END\n",
        kUnitSection, serialise(unit));
}

} // namespace aira
