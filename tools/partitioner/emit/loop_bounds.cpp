#include "emit/loop_bounds.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace aira {

using llvm::formatv;

namespace {

void declareLoop(const Site& site, size_t level, const std::string& done, std::vector<std::string>& lines) {
    const LoopText& loop = site.loops[level];
    const std::string lower = site.local("lower", level);
    const std::string upper = site.local("upper", level);
    const std::string step = site.local("step", level);
    if (!loop.range.empty()) {
        lines.push_back(formatv("auto {0} = aira_first({1});", lower, loop.range));
        lines.push_back(formatv("auto {0} = aira_last({1});", upper, loop.range));
    } else {
        lines.push_back(formatv("{0} {1} = ({2});", loop.type, lower, loop.lower));
        if (loop.integer)
            lines.push_back(formatv("{0} {1} = ({2});", loop.type, upper, loop.upper));
    }
    lines.push_back(formatv("long {0} = {1};", step, loop.step));

    const std::string bound = loop.integer || !loop.range.empty() ? upper : "(" + loop.upper + ")";
    const std::string& low = loop.ascends() ? lower : bound;
    const std::string& high = loop.ascends() ? bound : lower;
    const bool inclusive = loop.test == LoopText::Test::LessEqual || loop.test == LoopText::Test::GreaterEqual;
    const std::string distance =
        formatv(loop.integer ? "(unsigned long){0} - (unsigned long){1}" : "(unsigned long)({0} - {1})", high, low);
    lines.push_back(formatv("unsigned long {0} = {1} {2} {3} && {4} > 0 ? ({5}{6}) / {4} + 1{7} : 0;",
                            site.local("count", level), low, inclusive ? "<=" : "<", high, step, distance,
                            inclusive ? "" : " - 1", done.empty() ? "" : " - " + done));
}

} // namespace

std::vector<std::string> declareBounds(const Site& site, const std::string& done) {
    std::vector<std::string> lines;
    for (size_t level = 0; level < site.loops.size(); ++level)
        declareLoop(site, level, level == 0 ? done : "", lines);
    if (site.loops.empty())
        lines.push_back(formatv("unsigned long {0} = {1};", site.local("count", 0), site.sections.size()));
    if (!site.chunk.empty())
        lines.push_back(formatv("long {0} = ({1});", site.local("chunk"), site.chunk));
    return lines;
}

std::string counterAt(const Site& site, size_t level, const std::string& index) {
    const LoopText& loop = site.loops[level];
    const std::string lower =
        loop.constantLower ? "(" + loop.type + ")(" + loop.lower + ")" : site.local("lower", level);
    const std::string value = formatv("{0} {1} {2} * {3}", lower, loop.ascends() ? "+" : "-", index,
                                      loop.constantStep ? loop.step : site.local("step", level));
    if (!loop.range.empty())
        return "*(" + value + ")";
    return loop.integer ? "(" + loop.type + ")(" + value + ")" : value;
}

std::string addressOf(const std::string& variable, bool cxx) {
    return cxx ? "__builtin_addressof(" + variable + ")" : "&" + variable;
}

} // namespace aira
