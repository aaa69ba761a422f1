#include "plan/component_arguments.hpp"

#include <aira/component.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/StringExtras.h>

namespace aira {

using namespace clang;

namespace {

std::string neutralName(QualType type) {
    PrintingPolicy policy{LangOptions()};
    policy.Bool = policy.SuppressTagKeyword = policy.SuppressUnwrittenScope = true;
    policy.AnonymousTagLocations = false;
    return type.getCanonicalType().getUnqualifiedType().getAsString(policy);
}

bool holdsPointers(const ASTContext& context, QualType type) {
    type = context.getBaseElementType(type);
    const RecordDecl* record = type->getAsRecordDecl();
    if (record == nullptr || !record->isCompleteDefinition())
        return type->isPointerType() || type->isReferenceType();
    const auto isPlain = [&](const RecordDecl* part) {
        return llvm::none_of(part->fields(),
                             [&](const FieldDecl* field) { return holdsPointers(context, field->getType()); });
    };
    const auto* derived = dyn_cast<CXXRecordDecl>(record);
    return !type.isTriviallyCopyableType(context) || !isPlain(record) ||
           (derived != nullptr && !derived->forallBases(isPlain));
}

std::string planOperand(const VarDecl& variable, ComponentArgument& argument, QualType& element) {
    const ASTContext& context = variable.getASTContext();
    argument.kind = ComponentArgument::Kind::Pointer;
    argument.isArray = element->isArrayType();
    if (element->isPointerType()) {
        element = element->getPointeeType();
        argument.depth = element->isVoidType() ? 0 : 1;
    }
    for (; element->isArrayType(); ++argument.depth)
        element = context.getAsArrayType(element)->getElementType();
    if (argument.byAddress && !argument.operand->extents.empty())
        return "'" + argument.name + "' is neither an array nor a pointer, so it has no extent";
    if (element->isFunctionType() || holdsPointers(context, element))
        return "'" + argument.name + "' leads to pointers or code, but an operand must be plain data";
    return {};
}

std::string planArgument(const VarDecl& variable, ComponentPlan& plan, std::vector<std::string>& types) {
    ComponentArgument& argument = plan.arguments.emplace_back();
    argument.name = variable.getNameAsString();
    argument.cast = castTo(variable);
    const auto operand =
        llvm::find_if(plan.clauses.operands, [&](const auto& each) { return each.name == argument.name; });
    if (operand != plan.clauses.operands.end())
        argument.operand = *operand;
    const bool isVariant = plan.clauses.device.has_value();
    if (argument.name.empty() && !isVariant)
        return "a parameter has no name";

    const bool inRegion = plan.function.empty();
    QualType type = inRegion ? variable.getType().getNonReferenceType() : variable.getType();
    const bool points = type->isPointerType() || type->isArrayType();
    argument.byAddress = inRegion && !points && argument.operand;
    if (points || argument.byAddress) {
        if (std::string problem = planOperand(variable, argument, type); !problem.empty())
            return problem;
        types.push_back(neutralName(type) + "*");
        return isVariant || argument.operand
                   ? ""
                   : "'" + argument.name + "' is in none of 'reads', 'overwrites' and 'updates'";
    }
    const bool isInteger = type->isIntegralOrEnumerationType();
    if ((!isInteger && !type->isRealFloatingType()) || variable.getASTContext().getTypeSize(type) > 64)
        return "'" + argument.name + "' is neither a pointer nor a number of at most 64 bits";
    argument.kind = isInteger ? ComponentArgument::Kind::Integer : ComponentArgument::Kind::Real;
    types.push_back(neutralName(type));
    return argument.operand ? "'" + argument.name + "' is passed by value, so it is no operand" : "";
}

/// A part of a call is a call with a smaller count, and with the operands that have that many rows moved on.
std::string planDivision(ComponentPlan& plan) {
    const std::string& count = plan.clauses.divided;
    const auto counts = [&](const std::string& extent) { return llvm::is_contained(llvm::split(extent, ' '), count); };
    bool found = false;
    for (ComponentArgument& argument : plan.arguments) {
        if (!argument.operand) {
            found |= argument.divided = argument.name == count && argument.kind == ComponentArgument::Kind::Integer;
            continue;
        }
        const std::vector<std::string>& extents = argument.operand->extents;
        argument.divided = !extents.empty() && extents.front() == count;
        if (llvm::any_of(llvm::drop_begin(extents, argument.divided ? 1 : 0), counts))
            return "to be divided, '" + count + "' must be all of the first extent of '" + argument.name +
                   "', and in no other";
        if (!argument.divided && argument.operand->access != "reads")
            return "every part of a divided call would write '" + argument.name + "'; its first extent must be '" +
                   count + "'";
    }
    return found ? "" : "'divide' must name an integer parameter, which '" + count + "' is not";
}

} // namespace

std::string castTo(const VarDecl& variable) {
    const ASTContext& context = variable.getASTContext();
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    const QualType type = variable.getType().getCanonicalType().getUnqualifiedType();
    return context.getLangOpts().CPlusPlus ? "(" + type.getAsString(policy) + ")" : "";
}

std::string planArguments(llvm::ArrayRef<const VarDecl*> variables, ComponentPlan& plan) {
    if (variables.size() > AIRA_MAX_ARGUMENTS)
        return "more than the limit of " + std::to_string(AIRA_MAX_ARGUMENTS) + " arguments";
    std::vector<std::string> types;
    for (const VarDecl* variable : variables)
        if (std::string problem = planArgument(*variable, plan, types); !problem.empty())
            return problem;
    plan.types = "(" + llvm::join(types, ", ") + ")";
    for (const OperandClause& operand : plan.clauses.operands)
        if (llvm::none_of(plan.arguments, [&](const ComponentArgument& each) { return each.name == operand.name; }))
            return "the operand '" + operand.name + "' is not one of the arguments";
    const auto isPointer = [](const ComponentArgument& each) { return each.kind == ComponentArgument::Kind::Pointer; };
    if (llvm::count_if(plan.arguments, isPointer) > AIRA_MAX_OPERANDS)
        return "more than the limit of " + std::to_string(AIRA_MAX_OPERANDS) + " operands";
    return plan.clauses.divided.empty() ? "" : planDivision(plan);
}

} // namespace aira
