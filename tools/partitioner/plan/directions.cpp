#include "plan/directions.hpp"

#include "plan/clauses.hpp"

#include <llvm/ADT/STLExtras.h>

namespace aira {
namespace {

std::string readChoice(const std::string& clause, const std::vector<std::string>& items, const std::string& yes,
                       const std::string& no, bool& choice) {
    if (items.size() != 1 || (items.front() != yes && items.front() != no))
        return "'" + clause + "' takes '" + yes + "' or '" + no + "'";
    choice = items.front() == yes;
    return {};
}

std::string readClause(const std::string& clause, const std::vector<std::string>& items, Directions& directions) {
    if (clause == "devices") {
        for (const std::string& device : items)
            if (device != "cpu" && device != "gpu")
                return "unknown device '" + device + "'; the devices are cpu and gpu";
        directions.cpuOnly = !llvm::is_contained(items, "gpu");
        return llvm::is_contained(items, "cpu") ? "" : "'devices' must list cpu, on which every kernel falls back";
    }
    if (clause == "team")
        return readChoice(clause, items, "fixed", "any", directions.fixedTeam.emplace());
    if (clause == "partition")
        return readChoice(clause, items, "on", "off", directions.partition);
    if (clause == "interface")
        directions.interface = items;
    else if (clause == "scratch")
        llvm::append_range(directions.scratch, items);
    else
        llvm::append_range(directions.discard, items);
    return {};
}

} // namespace

std::string readDirections(const std::vector<std::string>& words, Directions& directions) {
    std::vector<Clause> clauses;
    std::string problem =
        readClauses(words, {"devices", "interface", "partition", "scratch", "discard", "team"}, clauses);
    for (auto clause = clauses.begin(); clause != clauses.end() && problem.empty(); ++clause) {
        std::vector<std::string> names;
        problem = readNames(*clause, names);
        if (problem.empty())
            problem = readClause(clause->name, names, directions);
    }
    return problem;
}

std::vector<std::string> interfaceOf(const KernelPlan& plan) {
    std::vector<std::string> names;
    for (const Capture& capture : plan.captures)
        if (capture.sharing != Sharing::Extent && capture.passing != Passing::Nothing &&
            !capture.name.starts_with("aira_"))
            names.push_back(capture.name);
    return names;
}

std::string applyDirections(const Directions& directions, Site& site) {
    KernelPlan& plan = site.plan;
    plan.fixedTeam = directions.fixedTeam.value_or(false);
    if (plan.obstacle)
        return {};
    for (const std::string& name : llvm::concat<const std::string>(directions.scratch, directions.discard)) {
        const auto capture = llvm::find_if(plan.captures, [&](const Capture& c) { return c.name == name; });
        if (capture == plan.captures.end())
            return "the loop captures no variable '" + name + "'";
        capture->afterwards = Afterwards::Dead;
        if (llvm::is_contained(directions.scratch, name)) {
            capture->sharing = Sharing::Private;
            capture->passing = Passing::Nothing;
            capture->checked = false;
        }
    }
    if (directions.interface)
        for (const std::string& name : interfaceOf(plan))
            if (!llvm::is_contained(*directions.interface, name))
                return "the loop uses '" + name + "', which 'interface' does not list";
    return {};
}

} // namespace aira
