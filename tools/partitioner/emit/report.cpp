#include "emit/report.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aira {

using llvm::formatv;

namespace {

using Names = std::vector<std::string>;

template <class Record, class Test>
Names namesOf(const std::vector<Named<Record>>& items, Test test) {
    Names names;
    for (const auto& [record, name] : items)
        if (test(record) && !llvm::is_contained(names, name))
            names.push_back(name);
    return names;
}

/// What an offloaded kernel moves, by the word for it.
std::array<std::pair<const char*, Names>, 3> movesOf(const KernelImage& kernel) {
    return {
        {{"reads", namesOf(kernel.accesses, [](const aira_access& a) { return (a.flags & AIRA_ACCESS_READ) != 0; })},
         {"writes", namesOf(kernel.accesses, [](const aira_access& a) { return (a.flags & AIRA_ACCESS_WRITE) != 0; })},
         {"returns", namesOf(kernel.results, [](const aira_result&) { return true; })}}};
}

std::string mappingOf(const KernelImage& kernel) {
    std::string text = "a thread for each iteration";
    if (kernel.innerDimensions > 0)
        text += kernel.innerDimensions == 1 ? " and trip of an inner loop"
                                            : formatv(" and trip of {0} inner loops", kernel.innerDimensions).str();
    if (kernel.tile > 1)
        text += formatv(", or {0} to a thread{1}where there are many", kernel.tile,
                        kernel.staged ? ", through shared memory, " : " ")
                    .str();
    if (kernel.unrolled)
        text += ", with short loops written out";
    if (kernel.widens)
        text += ", or a group of threads where there are few";
    if (kernel.sweep.most_steps > 1)
        text += formatv(", and up to {0} launches at once where they go to and fro", kernel.sweep.most_steps).str();
    return kernel.usesLanes
               ? "a group of threads" + text.substr(std::string_view("a thread").size()) + ", sharing its inner loops"
               : text;
}

std::string placeOf(const Location& where) {
    return kernelName(where) + ":" + std::to_string(where.column);
}

std::string describe(const KernelImage& kernel) {
    const std::string& name = kernel.plan.name;
    if (!kernel.obstacle) {
        std::string text = name + ": offloads: " + mappingOf(kernel);
        for (const auto& [verb, names] : movesOf(kernel))
            if (!names.empty())
                text += formatv("; {0} {1}", verb, llvm::join(names, ", "));
        if ((kernel.flags & AIRA_KERNEL_MAY_GIVE_UP) != 0)
            text += "\n" + name +
                    ": note: a launch that meets an error path, or a value left by another iteration, runs again on "
                    "the CPU";
        else if (!kernel.unsplit.empty())
            text += "\n" + name + ": note: a launch is never split between processors: " + kernel.unsplit;
        return text + "\n";
    }
    const Obstacle& obstacle = *kernel.obstacle;
    std::string text = name + ": stays on the CPU: " + obstacle.reason() + "\n";
    if (obstacle.where.line != kernel.plan.where.line || obstacle.where.file != kernel.plan.where.file ||
        !obstacle.through.empty())
        text += placeOf(obstacle.where) + ": note: here" +
                (obstacle.through.empty() ? "" : ", through " + llvm::join(obstacle.through, "(), ") + "()") + "\n";
    if (!obstacle.advice().empty())
        text += formatv("{0}: note: to offload it, {1}\n", name, obstacle.advice());
    return text;
}

llvm::json::Array jsonNames(const Names& names) {
    return llvm::json::Array(llvm::map_range(names, jsonText));
}

llvm::json::Object toJson(const KernelImage& kernel) {
    const KernelPlan& plan = kernel.plan;
    llvm::json::Object entry{
        {"kernel", jsonText(plan.name)},   {"file", jsonText(plan.where.file)},
        {"line", plan.where.line},         {"region", jsonText(plan.region.empty() ? plan.name : plan.region)},
        {"offloadable", !kernel.obstacle}, {"reason", kernel.obstacle ? jsonText(kernel.obstacle->reason()) : ""}};
    if (const Verdict& obstacle = kernel.obstacle) {
        entry["cause"] = std::string(obstacle->code());
        entry["at"] = jsonText(placeOf(obstacle->where));
        entry["through"] = jsonNames(obstacle->through);
        entry["advice"] = std::string(obstacle->advice());
        return entry;
    }
    entry["mapping"] = mappingOf(kernel);
    entry["splits"] = kernel.unsplit.empty();
    entry["split_reason"] = jsonText(kernel.unsplit);
    entry["may_give_up"] = (kernel.flags & AIRA_KERNEL_MAY_GIVE_UP) != 0;
    for (const auto& [verb, names] : movesOf(kernel))
        entry[verb] = jsonNames(names);
    return entry;
}

} // namespace

llvm::json::Value jsonText(llvm::StringRef text) {
    return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

std::vector<const KernelImage*> reportedKernels(const Image& image) {
    std::vector<const KernelImage*> kernels;
    for (const KernelImage& kernel : image.kernels) {
        if (kernel.plan.hasKernels)
            continue;
        if (kernels.empty() || kernels.back()->plan.id != kernel.plan.id)
            kernels.push_back(&kernel);
        else if (kernel.obstacle)
            kernels.back() = &kernel;
    }
    return kernels;
}

std::string textReport(llvm::ArrayRef<const KernelImage*> kernels) {
    std::string text;
    for (const KernelImage* kernel : kernels)
        text += describe(*kernel);
    return text;
}

std::string jsonReport(llvm::ArrayRef<const KernelImage*> kernels) {
    llvm::json::Array entries;
    for (const KernelImage* kernel : kernels)
        entries.push_back(toJson(*kernel));
    return formatv("{0:2}\n", llvm::json::Value(std::move(entries)));
}

} // namespace aira
