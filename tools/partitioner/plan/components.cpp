#include "plan/components.hpp"

#include "plan/component_arguments.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

#include <map>

namespace aira {

using namespace clang;

namespace {

class ComponentPlanner {
public:
    ComponentPlanner(const ParsedSource& parsed, const SyntaxIndex& index, SourceText& text)
        : parsed_(parsed), index_(index), text_(text) {
        addFunctions(parsed.context->getTranslationUnitDecl());
    }

    /// `first` is the index of the token after the pragma.
    std::string plan(size_t first, ComponentPlan& plan) const {
        const bool isVariant = plan.clauses.device.has_value();
        for (const OMPExecutableDirective* directive : index_.directives())
            if (directive->getBeginLoc() == parsed_.tokens[first].getLocation() && !isVariant &&
                isOpenMPParallelDirective(directive->getDirectiveKind()))
                return planRegion(*directive, plan);
        const FunctionDecl* function = nullptr;
        size_t last = first;
        for (; !parsed_.tokens[last].isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::eof); ++last)
            function = function != nullptr ? function : functions_.lookup(parsed_.tokens[last].getLocation());
        if (function == nullptr || (!isVariant && !function->doesThisDeclarationHaveABody()))
            return isVariant ? "expected a function after it, outside any other"
                             : "expected a function's definition or 'omp parallel' after it";
        if (std::string problem = checkFunction(*function); !problem.empty())
            return problem;
        const Stmt* body = function->doesThisDeclarationHaveABody() ? function->getBody() : nullptr;
        plan.function = qualifiedName(*function);
        plan.after = gapAt(body != nullptr ? text_.endOf(body) : text_.span(parsed_.tokens[last].getLocation()).end);
        if (isVariant)
            return planVariant(*function, plan);
        plan.before = gapAt(text_.span(parsed_.tokens[first].getLocation()).begin);
        plan.open = gapAt(text_.span(body->getBeginLoc()).end);
        plan.close = gapAt(text_.span(body->getEndLoc()).begin);
        if (plan.clauses.arguments)
            return "a function's arguments are its parameters; 'arguments' is for regions";
        return planArguments(std::vector<const VarDecl*>(function->param_begin(), function->param_end()), plan);
    }

private:
    void addFunctions(const DeclContext* scope) {
        for (const Decl* declaration : scope->decls()) {
            if (parsed_.context->getSourceManager().isInSystemHeader(declaration->getLocation()))
                continue;
            if (const auto* pattern = dyn_cast<TemplateDecl>(declaration); pattern && pattern->getTemplatedDecl())
                declaration = pattern->getTemplatedDecl();
            if (const auto* function = dyn_cast<FunctionDecl>(declaration); function && !function->isImplicit())
                functions_[function->getLocation()] = function;
            else if (const auto* inner = dyn_cast<DeclContext>(declaration))
                addFunctions(inner);
        }
    }

    [[nodiscard]] ComponentPlan::Gap gapAt(unsigned offset) const { return {offset, text_.resumeAt(offset)}; }

    [[nodiscard]] std::string qualifiedName(const FunctionDecl& function) const {
        PrintingPolicy policy = parsed_.context->getPrintingPolicy();
        policy.SuppressUnwrittenScope = true;
        std::string name = parsed_.context->getLangOpts().CPlusPlus ? "::" : "";
        llvm::raw_string_ostream stream(name);
        function.printQualifiedName(stream, policy);
        return name;
    }

    static std::string checkFunction(const FunctionDecl& function) {
        if (isa<CXXMethodDecl>(function) || function.getTemplatedKind() != FunctionDecl::TK_NonTemplate ||
            function.isConstexpr() || function.isVariadic() || function.isDeleted() ||
            (function.doesThisDeclarationHaveABody() && !isa<CompoundStmt>(function.getBody())))
            return "the function must be a plain one: not a member, a template, constexpr, variadic or a try block";
        return function.getReturnType()->isVoidType() ? "" : "the function must return void; pass results as operands";
    }

    std::string planVariant(const FunctionDecl& function, ComponentPlan& plan) const {
        std::vector<const VarDecl*> parameters(function.param_begin(), function.param_end());
        if (plan.clauses.device != "cpu") {
            const QualType stream = parameters.empty() ? QualType() : parameters.back()->getType();
            if (stream.isNull() || !stream->isPointerType() || !stream->getPointeeType()->isIncompleteType())
                return "a variant for a device takes one more parameter: its stream, as a void* or a cudaStream_t";
            plan.streamCast = castTo(*parameters.back());
            parameters.pop_back();
        }
        if (!plan.clauses.condition.empty())
            plan.parameters = function.param_empty() ? "void" : text_.spell(function.getParametersSourceRange());
        return planArguments(parameters, plan);
    }

    std::string planRegion(const OMPExecutableDirective& directive, ComponentPlan& plan) const {
        if (!plan.clauses.arguments)
            return "a region needs 'arguments', which lists what its variants are given";
        if (!plan.clauses.divided.empty())
            return "only a function can be divided";
        std::map<std::string, const VarDecl*> used;
        forEachStatement(&directive, [&](const Stmt* statement) {
            const VarDecl* variable = isa<DeclRefExpr>(statement) ? namedVariable(statement) : nullptr;
            const Stmt* declaration = variable != nullptr ? index_.declaration(variable) : nullptr;
            if (variable != nullptr && (declaration == nullptr || !index_.contains(&directive, declaration)))
                used.emplace(variable->getNameAsString(), variable);
        });
        std::vector<const VarDecl*> variables;
        for (const std::string& name : *plan.clauses.arguments) {
            if (!used.contains(name))
                return "the region uses no variable '" + name + "' from outside it";
            if (used[name]->getType()->isDependentType())
                return "the type of '" + name + "' depends on a template's arguments";
            variables.push_back(used[name]);
        }
        plan.open = gapAt(text_.pragma(directive).begin);
        plan.close = gapAt(text_.endOf(&directive));
        return planArguments(variables, plan);
    }

    const ParsedSource& parsed_;
    const SyntaxIndex& index_;
    SourceText& text_;
    llvm::DenseMap<SourceLocation, const FunctionDecl*> functions_; ///< By where their names stand.
};

} // namespace

std::vector<ComponentPlan> planComponents(const ParsedSource& parsed, const SyntaxIndex& index, SourceText& text,
                                          std::vector<PragmaLine>& pending, std::string& errors) {
    std::map<size_t, PragmaLine> joined;
    llvm::erase_if(pending, [&](const PragmaLine& line) {
        if (!speaksOfComponents(line.words))
            return false;
        if (const auto [known, isNew] = joined.try_emplace(line.nextToken, line); !isNew)
            llvm::append_range(known->second.words, line.words);
        return true;
    });
    if (joined.empty())
        return {};

    const SourceManager& sources = parsed.context->getSourceManager();
    const ComponentPlanner planner(parsed, index, text);
    std::vector<ComponentPlan> plans;
    for (const auto& [next, line] : joined) {
        ComponentPlan plan;
        plan.atPragma = lineDirective(sources, line.begin);
        const size_t failures = text.failures();
        std::string problem = readComponentClauses(line.words, plan.clauses);
        if (problem.empty())
            problem = planner.plan(next, plan);
        if (!problem.empty())
            errors += pragmaError(sources, line.begin, problem);
        else if (text.failures() == failures)
            plans.push_back(std::move(plan));
    }
    return plans;
}

} // namespace aira
