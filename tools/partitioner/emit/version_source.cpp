#include "emit/version_source.hpp"

#include "emit/text_edits.hpp"
#include "flags/flag_set.hpp"
#include "flags/version_table.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

namespace aira {

using llvm::formatv;

namespace {

using Way = VersionVariable::Way;

/// Features rather than `arch=`, into which GCC 12 inlines nothing that was compiled without it.
std::string targetOf(const flags::FlagSet& set) {
    if (set.isa == flags::Isa::Base)
        return "";
    std::string features = "avx2,bmi,bmi2,f16c,fma,lzcnt,movbe,popcnt";
    if (set.isa >= flags::Isa::V4)
        features += formatv(",avx512f,avx512bw,avx512cd,avx512dq,avx512vl,prefer-vector-width={0}",
                            set.isa == flags::Isa::V4Wide ? 512 : 256);
    return ", __target__(\"" + features + "\")";
}

std::string attributesOf(const flags::FlagSet& set, VersionStyle style) {
    constexpr std::array kVectors{"no-tree-vectorize", "tree-vectorize,vect-cost-model=dynamic",
                                  "tree-vectorize,vect-cost-model=unlimited"};
    return formatv("__attribute__((__noinline__{0}, __optimize__(\"{1},{2}{3}{4}{5}\")))", targetOf(set),
                   set.aggressive ? "O3" : "O2", kVectors.at(static_cast<size_t>(set.vectors)),
                   set.unrolls ? ",unroll-loops" : "", style.fastMath ? ",fast-math" : "",
                   set.fuses ? "" : ",fp-contract=off");
}

std::string sameMacro(const Site& site, int id) {
    return formatv("AIRA_SAME_{0}_{1}", site.number, id);
}

std::string bodyText(std::string_view text, TextSpan body, const VersionPlan& plan) {
    TextEdits edits;
    for (const EarlyLoads& loop : plan.earlyLoads) {
        std::string opening = formatv("{{ int aira_runs; {{ {0}; aira_runs = {1}; }", loop.firstTrip, loop.condition);
        for (const auto& [begin, end] : loop.loads) {
            opening += formatv(" __typeof__({0}) aira_early_{1} = aira_runs ? {0} : (__typeof__({0}))0;",
                               text.substr(begin, end - begin), begin);
            edits.replace({begin - body.begin, end - body.begin}, formatv(" aira_early_{0} ", begin));
        }
        edits.open(loop.begin - body.begin, opening + loop.resume);
        edits.close(loop.end - body.begin, " }");
    }
    return edits.apply(text.substr(body.begin, body.end - body.begin));
}

class VersionWriter {
public:
    VersionWriter(const Site& site, std::string_view text, llvm::ArrayRef<StackArray> arrays, VersionStyle style)
        : site_(site), plan_(*site.versions), style_(style), choice_(site.local("version")) {
        for (const StackArray& array : arrays)
            if (array.scope.begin <= site.pragma.begin && site.pragma.begin < array.scope.end)
                moved_[array.name] = "(*" + array.pointer() + ")";
        describeLoops();
        describeVariables();
        const LoopText& inner = site.loops.back();
        loops_ += inner.resumeAfterHeader;
        loops_ += bodyText(text, {inner.header.end, inner.bodyEnd}, plan_);
    }

    [[nodiscard]] std::string write() const {
        std::string functions;
        std::string calls;
        for (const int id : plan_.ids) {
            const std::string guard = "#ifndef " + sameMacro(site_, id) + "\n";
            functions += guard + define(id) + "\n#endif\n";
            calls += guard + formatv("case {0}: {1}; break;\n#endif\n", id, call(id)).str();
        }
        // A moved array's name is a macro, and is also that of a parameter.
        for (const auto& [name, array] : moved_)
            functions = formatv("#undef {0}\n{1}#define {0} {2}\n", name, functions, array);
        return formatv("\n#ifndef AIRA_NO_VERSIONS\nAIRA_QUIET_BEGIN AIRA_IGNORE(\"-Wshadow\")\n{0}"
                       "int {1} = aira_chosen_version ? aira_chosen_version(&{2}) : -1;\n"
                       "if ({1} >= 0) {{\n{3}{4}{{ {5}switch ({1}) {{\n{6}default: break; } {7}}\n"
                       "AIRA_QUIET_END } else\n#endif",
                       functions, choice_, site_.local("loop"), bounds_, directive(), copiesIn_, calls, copiesOut_);
    }

private:
    [[nodiscard]] bool startsTeam() const { return site_.plan.kind == SiteKind::ParallelLoop; }

    void pass(const std::string& parameter, const std::string& argument) {
        parameters_.push_back(parameter);
        arguments_.push_back(argument);
    }

    /// The stub has evaluated the bounds, outside the team as the original does, and knows which part is to run.
    void describeLoops() {
        for (const auto& [level, loop] : llvm::enumerate(site_.loops)) {
            const std::string step = loop.constantStep ? loop.step : site_.local("step", level);
            const auto bound = [&](const char* role, const std::string& trip) {
                const std::string name = site_.local(role, level);
                bounds_ += formatv("{0} {1} = ({0})((unsigned long){2} {3} ({4}) * {5});\n", loop.type, name,
                                   site_.local("lower", level), loop.ascends() ? "+" : "-", trip, step);
                pass(loop.type + " " + name, name);
                return name;
            };
            const std::string part = site_.local("loop") + ".aira_part";
            std::string trips = site_.local("count", level);
            trips += level == 0 ? " - " + site_.local("loop") + ".aira_skipped" : "";
            const std::string first =
                bound("first", level == 0 ? formatv("{0} != 0 ? {1} - {0} : 0", part, trips).str() : "0");
            const std::string last = bound("last", trips + " - 1");
            if (sharesOutItself())
                shareOut(loop, first, last, step);
            if (!loop.constantStep)
                pass("long " + step, step);
            loops_ += formatv("for ({0} = {1}; {2} {3} {4}; {2} {5} {6}) ",
                              loop.declaration.empty() ? loop.counter : loop.declaration, first, loop.counter,
                              loop.ascends() ? "<=" : ">=", last, loop.ascends() ? "+=" : "-=", step);
        }
        if (!site_.chunk.empty())
            pass("long " + site_.local("chunk"), site_.local("chunk"));
    }

    /// A `for` in a function of its own cannot reduce that function's variables; a `simd` alone can.
    [[nodiscard]] bool sharesOutItself() const { return plan_.simd && !plan_.reductions.empty(); }

    /// Narrows the bounds to this thread's trips, exactly as GCC does for a static schedule.
    void shareOut(const LoopText& loop, const std::string& first, const std::string& last, const std::string& step) {
        shares_ = formatv(
            "unsigned long aira_threads = __builtin_omp_get_num_threads(), "
            "aira_thread = __builtin_omp_get_thread_num(), "
            "aira_all = ((unsigned long){0} - (unsigned long){1}) / ({2}) + 1, "
            "aira_odd = aira_all % aira_threads, "
            "aira_mine = aira_all / aira_threads + (aira_thread < aira_odd), "
            "aira_from = aira_all / aira_threads * aira_thread + (aira_thread < aira_odd ? aira_thread : aira_odd); "
            "{3} = ({5})((unsigned long){3} {6} aira_from * ({2})); "
            "{4} = ({5})((unsigned long){3} {6} (aira_mine - 1) * ({2})); if (aira_mine > 0)",
            loop.ascends() ? last : first, loop.ascends() ? first : last, step, first, last, loop.type,
            loop.ascends() ? "+" : "-");
    }

    /// What comes back goes through a copy: taking the variable's own address would slow down the original.
    void describeVariables() {
        for (const auto& [index, variable] : llvm::enumerate(plan_.variables)) {
            const std::string& name = variable.name;
            const std::string copy = site_.local("own", index);
            switch (variable.way) {
            case Way::Value:
                pass(formatv("__typeof__({0}) {0}", name), name);
                break;
            case Way::Pointer:
                pass(formatv("__typeof__({0}) {1} {0}", name, kMayRestrict), name);
                break;
            case Way::Elements:
                pass(formatv("__typeof__(&{1}[0]) {0}", name, moved_.contains(name) ? moved_.at(name) : name), name);
                break;
            case Way::InAndOut:
                pass(formatv("__typeof__({0})* {1}", name, copy), "&" + copy);
                locals_ += formatv("__typeof__({0}) {0} = *{1}; ", name, copy);
                results_ += formatv("*{1} = {0}; ", name, copy);
                copiesIn_ += formatv("__typeof__({0}) {1} = {0}; ", name, copy);
                copiesOut_ += formatv("{0} = {1}; ", name, copy);
                break;
            case Way::Fresh:
                locals_ += formatv("__typeof__({0}) {0}; ", name);
                if (llvm::none_of(site_.loops, [&](const LoopText& loop) { return loop.counter == name; }))
                    ofEachLane_ += " private(" + name + ")";
                break;
            }
        }
    }

    [[nodiscard]] std::string nameOf(int id) const { return formatv("aira_v{0}_{1}_", site_.number, id); }

    [[nodiscard]] std::string define(int id) const {
        const flags::FlagSet set = flags::FlagSet::withId(id);
        std::string parameters = llvm::join(parameters_, ", ");
        for (size_t at = 0; (at = parameters.find(kMayRestrict, at)) != std::string::npos;)
            parameters.replace(at, kMayRestrict.size(), set.unaliased ? "__restrict" : "");
        const bool waits = !startsTeam() && !plan_.nowait && plan_.reductions.empty();
        const std::string simd = plan_.simd ? " simd" + ofEachLane_ : "";
        const std::string clauses =
            sharesOutItself() ? simd + plan_.reductions : " for" + simd + plan_.sharing + (waits ? "" : " nowait");
        const std::string body =
            formatv("{{ {0}{1} {{\n#pragma omp{2}\n{3}\n} {4}}", locals_, shares_, clauses, loops_, results_);
        const std::string attributes = attributesOf(set, style_);
        if (!style_.cxx)
            return formatv("{0} void {1}({2}) {3}", attributes, nameOf(id), parameters, body);
        return formatv("struct {0} {{}; auto {0}run = [&]({0}, {1}) {2} {3};", nameOf(id), parameters, attributes,
                       body);
    }

    [[nodiscard]] std::string call(int id) const {
        return formatv(style_.cxx ? "{0}run({0}(), {1})" : "{0}({1})", nameOf(id), llvm::join(arguments_, ", "));
    }

    /// What stands before the call. In a team that exists, a loop of one trip for each thread gives each its copies of
    /// the reduced variables, and combines them. GCC expands a static schedule in line, so the two loops do not meet.
    [[nodiscard]] std::string directive() const {
        if (startsTeam())
            return formatv("int {0} = (int)({1});\n#pragma omp parallel num_threads({0}){2}{3}\n", site_.local("team"),
                           site_.threads, plan_.binding, plan_.reductions);
        if (plan_.reductions.empty())
            return "";
        return formatv("int {0}, {1} = __builtin_omp_get_num_threads();\n#pragma omp for schedule(static){2}{3}\n"
                       "for ({0} = 0; {0} < {1}; {0}++) ",
                       site_.local("thread"), site_.local("team"), plan_.reductions, plan_.nowait ? " nowait" : "");
    }

    static constexpr std::string_view kMayRestrict = "@restrict";

    const Site& site_;
    const VersionPlan& plan_;
    VersionStyle style_;
    std::map<std::string, std::string> moved_; ///< What the name of each moved array in scope stands for.
    std::string choice_;
    std::vector<std::string> parameters_;
    std::vector<std::string> arguments_;
    std::string bounds_, copiesIn_, copiesOut_;                  ///< For the caller,
    std::string locals_, shares_, ofEachLane_, loops_, results_; ///< and for each function.
};

} // namespace

std::string emitVersionOffer(const Site& site) {
    std::string entries;
    for (const int id : site.versions->ids)
        entries += formatv("#ifdef {0}\n\" {1} as \" {0}\n#else\n\" {1} as {1}\"\n#endif\n", sameMacro(site, id), id);
    return formatv("\n#ifndef AIRA_NO_VERSIONS\nconst char* {0} = \"{1}\"\n{2};\n"
                   "if (aira_offer_versions) aira_offer_versions(&{3}, {0});\n#endif{4}",
                   site.local("table"), flags::formatTableHead(site.versions->shape), entries, site.local("loop"),
                   site.resumeAtPragma);
}

std::string emitVersions(const Site& site, std::string_view text, llvm::ArrayRef<StackArray> arrays,
                         VersionStyle style) {
    return VersionWriter(site, text, arrays, style).write();
}

} // namespace aira
