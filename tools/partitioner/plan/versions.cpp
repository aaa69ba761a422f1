#include "plan/versions.hpp"

#include "plan/early_loads.hpp"
#include "plan/loop_shape.hpp"
#include "plan/thread_state.hpp"
#include "plan/variable_uses.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace aira {

using namespace clang;
using namespace llvm::omp;

namespace {

using Way = VersionVariable::Way;
using Mentions = llvm::SmallVector<const DeclRefExpr*>;

bool declares(const Stmt* statement, llvm::function_ref<bool(const Decl*)> test) {
    const auto* group = dyn_cast<DeclStmt>(statement);
    return group != nullptr && llvm::any_of(group->decls(), test);
}

bool isStaticVariable(const Decl* declaration) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    return variable != nullptr && variable->isStaticLocal() && !variable->getType().isConstQualified();
}

bool hasVariableLength(const Decl* declaration) {
    if (const auto* alias = dyn_cast<TypedefNameDecl>(declaration))
        return alias->getUnderlyingType()->isVariablyModifiedType();
    const auto* variable = dyn_cast<VarDecl>(declaration);
    return variable != nullptr && variable->getType()->isVariablyModifiedType();
}

bool changes(Use use) {
    return use != Use::None && use != Use::Read;
}

/// What would mean something else in a second copy, or with wider registers.
const char* uncopyable(const Stmt* statement) {
    if (isa<PredefinedExpr, SourceLocExpr>(statement))
        return "it uses its function's name";
    if (isa<AsmStmt>(statement))
        return "it holds assembly";
    if (declares(statement, isStaticVariable))
        return "it declares a static variable";
    if (const auto* value = dyn_cast<Expr>(statement); value && value->getType()->isVectorType())
        return "it uses vector types";
    return nullptr;
}

/// Whether each `#else` and `#endif` has its `#if` in `text`, and each `#if` its `#endif`.
bool conditionalsNest(StringRef text) {
    int depth = 0;
    for (StringRef line : llvm::split(text, '\n')) {
        if (line = line.ltrim(); !line.consume_front("#"))
            continue;
        if (line = line.ltrim(); line.starts_with("if"))
            ++depth;
        else if (depth == 0 && (line.starts_with("el") || line.starts_with("endif")))
            return false;
        else if (line.starts_with("endif"))
            --depth;
    }
    return depth == 0;
}

class VersionPlanner {
public:
    VersionPlanner(const PlannerContext& context, const Site& site)
        : context_(context), index_(context.index), ast_(index_.context()), directive_(context.directive), site_(site),
          region_(index_.enclosingDirective(&directive_)) {}

    VersionPlan run() {
        for (const auto step :
             {&VersionPlanner::checkLoops, &VersionPlanner::checkSurroundings, &VersionPlanner::checkBody,
              &VersionPlanner::readClauses, &VersionPlanner::addVariables})
            if (plan_.obstacle = (this->*step)(); !plan_.obstacle.empty())
                return plan_;
        plan_.simd = keepsSimd();
        plan_.earlyLoads = findEarlyLoads(context_, body_);
        forEachStatement(body_, [&](const Stmt*) { ++plan_.size; });
        plan_.shape = shapeOf(index_, directive_.getRawStmt());
        const bool pointers = llvm::any_of(plan_.variables, [](const auto& v) { return v.way == Way::Pointer; });
        // The launch checks for overlap only in memory that the threads share.
        const bool hidden = llvm::any_of(site_.plan.captures, [](const Capture& capture) {
            return capture.ownsMemory || (capture.aliased && capture.sharing != Sharing::Shared);
        });
        // Nor can it bound what a table of pointers leads to.
        const bool tables = anyStatement(body_, [](const Stmt* statement) {
            const auto* element = dyn_cast<ArraySubscriptExpr>(statement);
            return element != nullptr && element->getType()->isPointerType();
        });
        plan_.shape[flags::Restricted] = pointers && !hidden && !tables ? flags::kFullTrait : 0;
        return plan_;
    }

private:
    std::string checkLoops() {
        if (!isa<OMPForDirective, OMPForSimdDirective, OMPParallelForDirective, OMPParallelForSimdDirective>(
                directive_))
            return "it is no `for`";
        if (cast<OMPLoopDirective>(directive_).getLoopsNumber() != site_.loops.size())
            return "it collapses a triangular nest";
        if (llvm::any_of(site_.loops, [](const LoopText& loop) { return !loop.integer; }))
            return "its counter is no integer";
        if (directive_.hasClausesOfKind<OMPLastprivateClause>() ||
            llvm::any_of(site_.loops, [](const LoopText& loop) { return loop.finalValue; }))
            return "it keeps a value from its last iteration";
        body_ = directive_.getRawStmt();
        for (size_t level = 0; level < site_.loops.size(); ++level)
            body_ = writtenChildren(body_->IgnoreContainers()).back();
        return "";
    }

    /// GCC gives a nested function the originals of variables, whatever copies a region has made.
    std::string checkSurroundings() {
        if (region_ != nullptr) {
            if (region_ != context_.region || index_.enclosingDirective(region_) != nullptr)
                return "it is nested in another construct";
            if (const auto* sharing = region_->getSingleClause<OMPDefaultClause>();
                sharing && !llvm::is_contained({OMP_DEFAULT_shared, OMP_DEFAULT_none}, sharing->getDefaultKind()))
                return "its region makes variables private by default";
            if (anyStatement(region_, [&](const Stmt* statement) {
                    return declares(statement, hasVariableLength) && !index_.contains(body_, statement);
                }))
                return "its region declares an array of variable length";
        }
        // Lambdas are named by their number, which must agree with files that are compiled without versions.
        const auto* function = dyn_cast<FunctionDecl>(index_.owner(&directive_));
        if (ast_.getLangOpts().CPlusPlus && (function == nullptr || function->isInlined() || site_.inTemplate) &&
            anyStatement(index_.functionBody(&directive_), [&](const Stmt* statement) {
                return isa<LambdaExpr>(statement) && !index_.contains(body_, statement);
            }))
            return "it shares an inline function with a lambda";
        if (function != nullptr && (function->hasAttr<TargetAttr>() || function->hasAttr<TargetClonesAttr>()))
            return "its function has a target of its own";
        return "";
    }

    std::string checkBody() {
        const char* found = nullptr;
        if (anyStatement(body_, [&](const Stmt* statement) { return (found = uncopyable(statement)) != nullptr; }))
            return found;
        const SourceManager& sources = ast_.getSourceManager();
        const StringRef text =
            sources.getBufferData(sources.getMainFileID()).slice(site_.pragma.end, site_.loops.back().bodyEnd);
        const llvm::Regex stateful("^[ \t]*#[ \t]*(define|undef|include|pragma[ \t]+(aira|push_macro|pop_macro))|"
                                   "__COUNTER__",
                                   llvm::Regex::Newline);
        if (stateful.match(text))
            return "it changes the preprocessor's state";
        const LoopText& inner = site_.loops.back();
        return conditionalsNest(text.take_back(inner.bodyEnd - inner.header.end))
                   ? ""
                   : "an #if crosses the edge of its body";
    }

    std::string readClauses() {
        for (const Capture& capture : site_.plan.captures) {
            if (capture.elementwise)
                return "it reduces an array";
            if (capture.sharing == Sharing::Reduction)
                plan_.reductions += " reduction(" + capture.reduction + " : " + capture.name + ")";
        }
        if (const auto* schedule = directive_.getSingleClause<OMPScheduleClause>()) {
            if (schedule->getFirstScheduleModifier() != OMPC_SCHEDULE_MODIFIER_unknown)
                return "its schedule has a modifier";
            plan_.sharing = std::string(" schedule(") +
                            getOpenMPSimpleClauseTypeName(OMPC_schedule, schedule->getScheduleKind()) +
                            (site_.chunk.empty() ? "" : ", " + site_.local("chunk")) + ")";
        }
        if (site_.loops.size() > 1)
            plan_.sharing += " collapse(" + std::to_string(site_.loops.size()) + ")";
        if (const auto* binding = directive_.getSingleClause<OMPProcBindClause>())
            plan_.binding =
                std::string(" proc_bind(") +
                getOpenMPSimpleClauseTypeName(OMPC_proc_bind, static_cast<unsigned>(binding->getProcBindKind())) + ")";
        plan_.nowait = directive_.hasClausesOfKind<OMPNowaitClause>();
        return "";
    }

    /// With reductions, a version must share out the loop by itself, and knows only how a plain static schedule does.
    [[nodiscard]] bool keepsSimd() const {
        const auto inAndOut = llvm::count_if(plan_.variables, [](const auto& v) { return v.way == Way::InAndOut; });
        const auto reduced =
            llvm::count_if(site_.plan.captures, [](const auto& c) { return c.sharing == Sharing::Reduction; });
        return isOpenMPSimdDirective(directive_.getDirectiveKind()) && inAndOut == reduced &&
               (reduced == 0 || plan_.sharing.empty() || plan_.sharing == " schedule(static)") &&
               llvm::all_of(directive_.clauses(), [](const OMPClause* clause) {
                   return !isa<OMPSafelenClause, OMPLinearClause, OMPIfClause>(clause);
               });
    }

    std::string addVariables() {
        llvm::MapVector<const VarDecl*, Mentions> mentions;
        forEachStatement(body_, [&](const Stmt* statement) {
            const auto* reference = dyn_cast<DeclRefExpr>(statement);
            const VarDecl* variable = namedVariable(reference);
            if (variable != nullptr && !variable->isImplicit() && !isDeclaredInLoop(variable))
                mentions[variable].push_back(reference);
        });
        for (const LoopText& loop : site_.loops)
            if (loop.declaration.empty())
                plan_.variables.push_back({loop.counter, Way::Fresh});
        for (const auto& [variable, references] : mentions) {
            const size_t before = plan_.variables.size();
            if (const char* problem = add(variable, references))
                return "'" + variable->getName().str() + "' " + problem;
            if (plan_.variables.size() > before &&
                llvm::any_of(references, [](const DeclRefExpr* reference) { return reference->hasQualifier(); }))
                return "'" + variable->getName().str() + "' is private, and named with its namespace";
        }
        return "";
    }

    [[nodiscard]] bool isDeclaredInLoop(const VarDecl* variable) const {
        const SourceManager& sources = ast_.getSourceManager();
        return sources.isPointWithin(sources.getExpansionLoc(variable->getLocation()),
                                     sources.getExpansionLoc(directive_.getRawStmt()->getBeginLoc()),
                                     sources.getExpansionRange(body_->getEndLoc()).getEnd());
    }

    const char* pass(const VarDecl* variable, Way way) {
        plan_.variables.push_back({variable->getName().str(), way});
        return nullptr;
    }

    /// Returns what is wrong with the variable, if it can neither be passed nor be left where it is.
    const char* add(const VarDecl* variable, const Mentions& references) {
        const QualType type = variable->getType();
        if (llvm::any_of(site_.loops, [&](const LoopText& loop) {
                return loop.declaration.empty() && loop.counter == variable->getName();
            }))
            return nullptr;
        if (ast_.getLangOpts().CPlusPlus && type->isVariablyModifiedType())
            return "has a variable length";
        if (clauseListing(directive_, variable, OMPC_private) != nullptr)
            return pass(variable, Way::Fresh);
        if (clauseListing(directive_, variable, OMPC_reduction) != nullptr)
            return type->isScalarType() || type->isTemplateTypeParmType() ? pass(variable, Way::InAndOut)
                                                                          : "is reduced, and is no scalar";
        const bool written = llvm::any_of(references, [&](const auto* r) { return changes(useOf(index_, r)); });
        if (clauseListing(directive_, variable, OMPC_firstprivate) != nullptr)
            return type.getNonReferenceType()->isArrayType()
                       ? "is a firstprivate array"
                       : pass(variable, written ? Way::Value : valueWay(variable));
        const bool own = variable->getTLSKind() == VarDecl::TLS_None &&
                         !variable->hasAttr<OMPThreadPrivateDeclAttr>() && isThreadPrivate(context_, variable);
        if (!variable->hasLocalStorage())
            return own ? "is static, and private to its region" : addStatic(variable, references);
        if (type->isReferenceType() || variable->isUsableInConstantExpressions(ast_))
            return nullptr;
        return addLocal(variable, references, own, written);
    }

    /// At -O2 a temporary that its author forgot to make private stays in a register. Other flags may not be so kind.
    const char* addStatic(const VarDecl* variable, const Mentions& references) const {
        return variable->getType()->isScalarType() && variable->getTLSKind() == VarDecl::TLS_None &&
                       !variable->hasAttr<OMPThreadPrivateDeclAttr>() && races(references)
                   ? "is written and read by every thread"
                   : nullptr;
    }

    const char* addLocal(const VarDecl* variable, const Mentions& references, bool own, bool written) {
        const QualType type = variable->getType();
        const bool escapes = llvm::any_of(index_.references(variable), [&](const DeclRefExpr* reference) {
            return useOf(index_, reference) == Use::Escape;
        });
        const bool copyable = !escapes && !type.isVolatileQualified() && !type->isAtomicType() && isSmall(type);
        if (copyable && !written && (own || !changesMeanwhile(variable)))
            return pass(variable, valueWay(variable));
        if (copyable && own)
            return pass(variable, Way::InAndOut);
        if (!own && type->isScalarType() && races(references))
            return copyable && isTemporary(variable, references) ? pass(variable, Way::Fresh)
                                                                 : "is written and read by every thread";
        if (ast_.getLangOpts().CPlusPlus)
            return nullptr;
        if (type->isArrayType() && llvm::all_of(references, [&](const DeclRefExpr* r) { return decays(r); }))
            return pass(variable, Way::Elements);
        return own && region_ != nullptr ? "is private to its region, and cannot be copied" : nullptr;
    }

    [[nodiscard]] Way valueWay(const VarDecl* variable) const {
        const QualType type = variable->getType();
        return type->isPointerType() && !type->isFunctionPointerType() ? Way::Pointer : Way::Value;
    }

    [[nodiscard]] bool isSmall(QualType type) const {
        constexpr int kLargestCopy = 256;
        return type->isScalarType() ||
               (type->isRecordType() && !type->isDependentType() && !type->isIncompleteType() &&
                type.isTriviallyCopyableType(ast_) && ast_.getTypeSizeInChars(type).getQuantity() <= kLargestCopy);
    }

    [[nodiscard]] bool decays(const Stmt* reference) const {
        const Stmt* user = index_.parent(reference);
        while (isa_and_nonnull<ParenExpr>(user))
            user = index_.parent(user);
        const auto* conversion = dyn_cast_or_null<ImplicitCastExpr>(user);
        return conversion != nullptr && conversion->getCastKind() == CK_ArrayToPointerDecay;
    }

    /// Whether the loop could synchronise with a thread that is elsewhere in the region, and writes the variable.
    [[nodiscard]] bool changesMeanwhile(const VarDecl* variable) const {
        return region_ != nullptr &&
               anyStatement(body_, [](const Stmt* s) { return isa<OMPExecutableDirective, CallExpr>(s); }) &&
               llvm::any_of(index_.references(variable), [&](const DeclRefExpr* reference) {
                   return index_.contains(region_, reference) && changes(useOf(index_, reference));
               });
    }

    /// Whether a shared scalar is written outside `atomic` and `critical`, and is more than a flag.
    [[nodiscard]] bool races(const Mentions& references) const {
        const auto isBareWrite = [&](const DeclRefExpr* reference) {
            return llvm::is_contained({Use::Write, Use::Update}, useOf(index_, reference)) &&
                   !isa<OMPAtomicDirective, OMPCriticalDirective>(index_.enclosingDirective(reference));
        };
        return llvm::any_of(references, isBareWrite) &&
               llvm::any_of(references, [&](const DeclRefExpr* r) { return useOf(index_, r) != Use::Write; });
    }

    /// Whether each iteration assigns the variable before it reads it, and nothing reads it afterwards.
    [[nodiscard]] bool isTemporary(const VarDecl* variable, const Mentions& references) const {
        const auto assigns = [&](const Stmt* statement) {
            const auto* binary = dyn_cast_or_null<BinaryOperator>(statement);
            return binary != nullptr && binary->getOpcode() == BO_Assign && namedVariable(binary->getLHS()) == variable;
        };
        const auto followsAssignment = [&](const Stmt* inner) {
            for (const Stmt* outer = index_.parent(inner); inner != body_;
                 inner = outer, outer = index_.parent(outer)) {
                if (const auto* loop = dyn_cast<ForStmt>(outer);
                    loop && inner != loop->getInit() && assigns(loop->getInit()))
                    return true;
                if (const auto* block = dyn_cast<CompoundStmt>(outer);
                    block && !isa<SwitchStmt>(index_.parent(block)) &&
                    std::any_of(block->body_begin(), llvm::find(block->body(), inner), assigns))
                    return true;
            }
            return false;
        };
        return !index_.hasLabels(&directive_) && !isReadByClause(index_, &directive_, variable) &&
               laterUses(index_, &directive_, variable).empty() && llvm::all_of(references, [&](const DeclRefExpr* r) {
                   return useOf(index_, r) == Use::Write || followsAssignment(r);
               });
    }

    const PlannerContext& context_;
    const SyntaxIndex& index_;
    const ASTContext& ast_;
    const OMPExecutableDirective& directive_;
    const Site& site_;
    const OMPExecutableDirective* region_;
    const Stmt* body_ = nullptr;
    VersionPlan plan_;
};

} // namespace

VersionPlan planVersions(const PlannerContext& context, const Site& site) {
    return VersionPlanner(context, site).run();
}

} // namespace aira
