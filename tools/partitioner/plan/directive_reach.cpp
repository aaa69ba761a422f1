#include "plan/directive_reach.hpp"

#include "kernel/syntax_index.hpp"

#include <clang/Basic/SourceManager.h>

namespace aira {

using namespace clang;

const FunctionDecl* DirectiveReach::definitionOf(const FunctionDecl* function) const {
    if (function == nullptr)
        return nullptr;
    if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern())
        function = pattern;
    const FunctionDecl* definition = nullptr;
    const Stmt* body = function->getBody(definition);
    return body != nullptr && sources_.isWrittenInMainFile(sources_.getExpansionLoc(body->getBeginLoc())) ? definition
                                                                                                          : nullptr;
}

bool DirectiveReach::from(const FunctionDecl* function) {
    const FunctionDecl* definition = definitionOf(function);
    if (definition == nullptr)
        return false;
    const Stmt* body = definition->getBody();
    if (const auto [known, added] = bodies_.try_emplace(body, false); !added)
        return known->second;
    const bool result = from(body);
    return bodies_[body] = result;
}

bool DirectiveReach::from(const Stmt* code) {
    return anyStatement(code, [&](const Stmt* statement) {
        if (const auto* directive = dyn_cast<OMPExecutableDirective>(statement))
            return test_(directive->getDirectiveKind());
        const auto* call = dyn_cast<CallExpr>(statement);
        return call != nullptr && from(call->getDirectCallee());
    });
}

} // namespace aira
