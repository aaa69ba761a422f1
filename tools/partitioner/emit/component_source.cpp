#include "emit/component_source.hpp"

#include "kernel/source_text.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aira {

using llvm::formatv;

namespace {

class ComponentWriter {
public:
    ComponentWriter(const ComponentPlan& plan, size_t number, TextEdits& edits)
        : plan_(plan), clauses_(plan.clauses), number_(number), edits_(edits) {}

    void writeMarkedCode() const {
        const bool divides = !clauses_.divided.empty();
        if (divides) {
            edits_.open(plan_.before.offset, quietly(runHeading() + ";", plan_.before));
            edits_.close(plan_.after.offset, quietly(run(), plan_.after));
        }
        std::vector<std::string> properties;
        llvm::transform(clauses_.properties, std::back_inserter(properties),
                        [](const std::string& property) { return "(double)(" + property + ")"; });
        std::vector<std::string> arguments;
        llvm::transform(plan_.arguments, std::back_inserter(arguments), initialiserOf);
        const std::string call = formatv(
            "struct aira_marked_call aira_marked_{0} __attribute__((__cleanup__(aira_leave_marked))) = "
            "{{AIRA_COMPONENT_VERSION, {1}, {2}, {3}, (double)({4}), {{{5}}, {{{6}}, 0}; "
            "if (!aira_try_variants(&aira_marked_{0})) {{",
            number_, quoteForC(clauses_.component), quoteForC(clauses_.component + plan_.types),
            divides ? formatv("aira_run_{0}", number_).str() : "0", clauses_.work.empty() ? "-1" : clauses_.work,
            properties.empty() ? "0" : llvm::join(properties, ", "),
            arguments.empty() ? "{0}" : llvm::join(arguments, ", "));
        // The brace comes first, since a region may be the body of an `if`.
        const std::string opening = "{" + quietly(call, plan_.open);
        const std::string closing = " } }" + plan_.close.resume;
        const bool isEmpty = plan_.open.offset == plan_.close.offset;
        edits_.open(plan_.open.offset, isEmpty ? opening + closing : opening);
        edits_.close(plan_.close.offset, isEmpty ? "" : closing);
    }

    void writeVariant() const {
        std::string text = run();
        if (!clauses_.condition.empty())
            text += formatv(" static int aira_when_{0}({1}) {{{2}return !!({3}); } "
                            "static int aira_suits_{0}(const void* aira_given) {{ return aira_when_{0}({4}); }",
                            number_, plan_.parameters, plan_.atPragma, clauses_.condition, passed(false));
        const auto [scope, name] = llvm::StringRef(plan_.function).rsplit("::");
        text += formatv(" AIRA_MARKED_VARIANT({0}, {1}, {2}, {3}, AIRA_{4}, {5})", number_,
                        quoteForC(clauses_.component), quoteForC(plan_.types), quoteForC(name.empty() ? scope : name),
                        llvm::StringRef(*clauses_.device).upper(),
                        clauses_.condition.empty() ? "0" : formatv("aira_suits_{0}", number_).str());
        edits_.close(plan_.after.offset, quietly(text, plan_.after));
    }

private:
    [[nodiscard]] std::string quietly(const std::string& text, const ComponentPlan::Gap& gap) const {
        return plan_.atPragma + "AIRA_QUIET_BEGIN AIRA_QUIET_CALLS " + text + " AIRA_QUIET_END" + gap.resume;
    }

    [[nodiscard]] std::string runHeading() const {
        return formatv("static int aira_run_{0}(const void* aira_given, const aira_context* aira_where)", number_);
    }

    [[nodiscard]] std::string run() const {
        return formatv("{0} {{ {1}({2}); return 0; }", runHeading(), plan_.function, passed(true));
    }

    /// The function's arguments, with the operands where it is to run or else where the host has them.
    [[nodiscard]] std::string passed(bool toRun) const {
        std::vector<std::string> values;
        unsigned operands = 0;
        for (const auto& [index, argument] : llvm::enumerate(plan_.arguments)) {
            constexpr std::array kFields{"aira_integer", "aira_real", "aira_pointer"};
            values.push_back(argument.cast + (toRun && argument.kind == ComponentArgument::Kind::Pointer
                                                  ? formatv("aira_operand_in(aira_where, {0})", operands++).str()
                                                  : formatv("AIRA_ARGUMENT(aira_given, {0}).{1}", index,
                                                            kFields.at(static_cast<size_t>(argument.kind)))
                                                        .str()));
        }
        if (clauses_.device.value_or("cpu") != "cpu")
            values.push_back(plan_.streamCast + (toRun ? "aira_stream_in(aira_where)" : "0"));
        return llvm::join(values, ", ");
    }

    static std::string initialiserOf(const ComponentArgument& argument) {
        const int divided = argument.divided ? 1 : 0;
        if (!argument.operand)
            return argument.kind == ComponentArgument::Kind::Integer
                       ? formatv("{{(long){0}, 0, 0, 0, 0, 0, 0, {1}}", argument.name, divided).str()
                       : formatv("{{0, (double){0}, 0, 0, 0, 0, 0, 0}", argument.name).str();
        const std::vector<std::string>& extents = argument.operand->extents;
        // An array that is given no extent is taken whole, and a pointer for one element.
        std::string element = argument.name;
        for (size_t level = 0; level < std::min<size_t>(argument.depth, extents.size()); ++level)
            element += "[0]";
        if (extents.empty() && argument.depth > 0 && !argument.isArray)
            element += "[0]";
        std::string rowLength = "1.0";
        for (size_t level = 1; level < extents.size(); ++level)
            rowLength += " * (double)(" + extents[level] + ")";
        return formatv("{{0, 0, (void*){0}{1}, AIRA_{2}, {3}, (long)({4}), {5}, {6}}", argument.byAddress ? "&" : "",
                       argument.name, llvm::StringRef(argument.operand->access).upper(),
                       argument.depth > 0 || argument.byAddress ? "sizeof(" + element + ")" : "1",
                       extents.empty() ? "1" : extents.front(), rowLength, divided);
    }

    const ComponentPlan& plan_;
    const ComponentClauses& clauses_;
    size_t number_;
    TextEdits& edits_;
};

} // namespace

void writeComponents(const std::vector<ComponentPlan>& plans, TextEdits& edits) {
    for (const auto& [number, plan] : llvm::enumerate(plans)) {
        if (const ComponentWriter writer(plan, number, edits); plan.clauses.device)
            writer.writeVariant();
        else
            writer.writeMarkedCode();
    }
}

} // namespace aira
