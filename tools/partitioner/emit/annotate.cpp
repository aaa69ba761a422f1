#include "emit/annotate.hpp"

#include "emit/report.hpp"
#include "plan/directions.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace aira {

using namespace llvm;

namespace {

/// The variables that the loop writes, and that nobody reads afterwards.
std::vector<std::string> discarded(const KernelPlan& plan) {
    std::vector<std::string> names;
    for (const Capture& capture : plan.captures)
        if (capture.written && capture.passing != Passing::Nothing && capture.afterwards == Afterwards::Dead)
            names.push_back(capture.name);
    return names;
}

/// The clause that states the result of `pass`; empty if the kernel did not get that far.
std::string clauseOf(const KernelImage& kernel, StringRef pass) {
    if (pass == "devices")
        return kernel.obstacle ? "devices(cpu)" : "devices(cpu, gpu)";
    if (pass == "partition")
        return "partition(on)";
    if (kernel.plan.obstacle)
        return {};
    if (pass == "interface")
        return "interface(" + join(interfaceOf(kernel.plan), ", ") + ")";
    if (pass == "memory")
        return "discard(" + join(discarded(kernel.plan), ", ") + ")";
    return (kernel.flags & AIRA_KERNEL_ANY_TEAM) != 0 ? "team(any)" : "team(fixed)";
}

} // namespace

std::string annotate(const std::string& text, const Unit& unit, const Image& image, StringRef pass) {
    static const Regex directive("^[ \t]*#[ \t]*pragma[ \t]+omp");
    static const Regex ours("^[ \t]*#[ \t]*pragma[ \t]+aira");
    std::map<unsigned, const KernelImage*> byLine;
    for (const KernelImage* kernel : reportedKernels(image))
        if (kernel->plan.where.file == unit.source)
            byLine[kernel->plan.where.line] = kernel;

    std::string result;
    std::string written;
    unsigned number = 0;
    for (const StringRef line : split(text, '\n')) {
        const auto kernel = byLine.find(++number);
        for (const StringRef name : drop_end(kPasses)) {
            if (kernel == byLine.end() || !directive.match(line) || (pass != name && pass != kPasses.back()))
                continue;
            const std::string clause = clauseOf(*kernel->second, name);
            if (!clause.empty() && !Regex(StringRef(clause).split('(').first.str() + "[ \t]*\\(").match(written))
                result +=
                    line.take_while(isSpace).str() + "#pragma aira " + clause + (line.ends_with("\r") ? "\r\n" : "\n");
        }
        written = ours.match(line) ? written + line.str() : "";
        result += line.str() + "\n";
    }
    result.pop_back();
    return result;
}

} // namespace aira
