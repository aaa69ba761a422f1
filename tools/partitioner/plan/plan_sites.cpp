#include "plan/plan_sites.hpp"

#include "plan/captures.hpp"
#include "plan/components.hpp"
#include "plan/directions.hpp"
#include "plan/oblivious_region.hpp"
#include "plan/stack_arrays.hpp"
#include "plan/static_locals.hpp"
#include "plan/time_loops.hpp"
#include "plan/variable_uses.hpp"
#include "plan/versions.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace aira {

using namespace clang;
using namespace llvm::omp;

namespace {

std::optional<SiteKind> siteKindOf(const OMPExecutableDirective& directive) {
    if (isa<OMPParallelForDirective, OMPParallelForSimdDirective, OMPParallelSectionsDirective,
            OMPParallelGenericLoopDirective>(directive))
        return SiteKind::ParallelLoop;
    if (isa<OMPForDirective, OMPForSimdDirective, OMPSectionsDirective>(directive))
        return SiteKind::TeamLoop;
    if (isOpenMPParallelDirective(directive.getDirectiveKind()))
        return SiteKind::Region;
    return std::nullopt;
}

Obstacle constructObstacle(const PlannerContext& context, const OMPExecutableDirective& construct) {
    return context.obstacle(Cause::Construct, getOpenMPDirectiveName(construct.getDirectiveKind()).str(),
                            construct.getBeginLoc());
}

/// The first directive under `root`, itself apart, for which `test` holds.
const OMPExecutableDirective* findDirective(const OMPExecutableDirective& root,
                                            llvm::function_ref<bool(const OMPExecutableDirective&)> test) {
    const OMPExecutableDirective* found = nullptr;
    anyStatement(&root, [&](const Stmt* statement) {
        const auto* directive = dyn_cast<OMPExecutableDirective>(statement);
        found = directive != nullptr && directive != &root && test(*directive) ? directive : nullptr;
        return found != nullptr;
    });
    return found;
}

/// The program's own offloading is left as it is: a stub there would be compiled for its device.
Verdict checkOutsideTarget(const PlannerContext& context) {
    for (const auto* outer = &context.directive; outer != nullptr; outer = context.index.enclosingDirective(outer))
        if (isOpenMPTargetExecutionDirective(outer->getDirectiveKind()) ||
            isOpenMPTeamsDirective(outer->getDirectiveKind()))
            return constructObstacle(context, *outer);
    if (context.index.owner(&context.directive)->hasAttr<OMPDeclareTargetDeclAttr>())
        return context.obstacle(Cause::Construct, "declare target", context.directive.getBeginLoc());
    return std::nullopt;
}

Verdict readTeamSize(const PlannerContext& context, Site& site) {
    std::string threads = "0";
    if (const auto* clause = context.directive.getSingleClause<OMPNumThreadsClause>())
        if (Verdict verdict = spellRepeatable(context, clause->getNumThreads(), threads))
            return verdict;
    for (const auto* clause : context.directive.getClausesOfKind<OMPIfClause>()) {
        std::string condition;
        if (Verdict verdict = spellRepeatable(context, clause->getCondition(), condition))
            return verdict;
        if (clause->getNameModifier() != OMPD_simd)
            threads = "(" + condition.append(") ? (int)(").append(threads).append(") : 1");
    }
    site.threads = threads;
    return std::nullopt;
}

Verdict readClauses(const PlannerContext& context, Site& site) {
    for (const OMPClause* clause : context.directive.clauses())
        if (!llvm::is_contained({OMPC_private, OMPC_firstprivate, OMPC_lastprivate, OMPC_shared, OMPC_default,
                                 OMPC_reduction, OMPC_schedule, OMPC_collapse, OMPC_if, OMPC_num_threads,
                                 OMPC_proc_bind, OMPC_nowait, OMPC_order, OMPC_safelen, OMPC_simdlen, OMPC_aligned,
                                 OMPC_nontemporal},
                                clause->getClauseKind()))
            return context.obstacle(Cause::Clause, "'" + getOpenMPClauseName(clause->getClauseKind()).str() + "'",
                                    clause->getBeginLoc());
    const auto* schedule = context.directive.getSingleClause<OMPScheduleClause>();
    if (schedule != nullptr && schedule->getChunkSize() != nullptr)
        return spellRepeatable(context, schedule->getChunkSize(), site.chunk);
    return std::nullopt;
}

Verdict planLoop(const PlannerContext& context, Site& site) {
    if (const auto* inner = findDirective(context.directive, [](const OMPExecutableDirective& d) {
            return !isa<OMPAtomicDirective, OMPCriticalDirective, OMPSimdDirective, OMPSectionDirective>(d);
        }))
        return isa<OMPFlushDirective>(inner) ? context.obstacle(Cause::SpinWait, "", inner->getBeginLoc())
                                             : constructObstacle(context, *inner);
    if (context.region != nullptr)
        if (const auto* cancel =
                findDirective(*context.region, [](const auto& d) { return isa<OMPCancelDirective>(d); }))
            return constructObstacle(context, *cancel);
    if (Verdict verdict = readClauses(context, site))
        return verdict;
    LoopNest nest;
    if (Verdict verdict = readLoopNest(context, site, nest))
        return verdict;
    const auto* schedule = context.directive.getSingleClause<OMPScheduleClause>();
    site.plan.evenShares = site.loops.size() == 1 && nest.serialCounters.empty() && site.chunk.empty() &&
                           (schedule == nullptr || schedule->getScheduleKind() != OMPC_SCHEDULE_runtime);
    site.plan.divisible = !site.loops.empty() && site.loops.front().division.has_value();
    site.plan.watchesErrno = anyStatement(context.index.functionBody(&context.directive), [](const Stmt* statement) {
        return llvm::is_contained({"__errno_location", "fetestexcept"}, calleeName(statement));
    });
    return findCaptures(context, nest, site);
}

/// Whether `code`, or a function of this file that it calls, holds a worksharing loop for the current team.
bool reachesTeamLoop(const Stmt* code, llvm::SmallPtrSetImpl<const Stmt*>& seen) {
    return code != nullptr && seen.insert(code).second && anyStatement(code, [&](const Stmt* statement) {
               if (const auto* directive = dyn_cast<OMPExecutableDirective>(statement))
                   return siteKindOf(*directive) == SiteKind::TeamLoop;
               const auto* call = dyn_cast<CallExpr>(statement);
               return call != nullptr && call->getDirectCallee() != nullptr &&
                      reachesTeamLoop(call->getDirectCallee()->getBody(), seen);
           });
}

void planRegion(const PlannerContext& context, Site& site) {
    const OMPExecutableDirective& directive = context.directive;
    site.joinsTeam = isa<OMPParallelDirective>(directive) &&
                     findDirective(directive, [](const auto& d) { return isa<OMPCancelDirective>(d); }) == nullptr;
    llvm::SmallPtrSet<const Stmt*, 16> seen;
    site.plan.hasKernels = reachesTeamLoop(&directive, seen);
    const auto* task =
        findDirective(directive, [](const auto& d) { return isOpenMPTaskingDirective(d.getDirectiveKind()); });
    if (task != nullptr || !isa<OMPParallelDirective>(directive))
        site.plan.obstacle = constructObstacle(context, task != nullptr ? *task : directive);
    else
        site.plan.obstacle = context.obstacle(Cause::NoLoop, "", directive.getBeginLoc());
}

bool isInTemplate(const PlannerContext& context) {
    for (const Stmt* outer = &context.directive; outer != nullptr; outer = context.index.parent(outer))
        if (const auto* lambda = dyn_cast<LambdaExpr>(outer); lambda && lambda->isGenericLambda())
            return true;
    return context.index.owner(&context.directive)->isTemplated();
}

void locateText(const PlannerContext& context, Site& site) {
    const auto pragma = context.text.pragma(context.directive);
    site.pragma = {pragma.begin, pragma.end};
    site.end = context.text.endOf(&context.directive);
    site.resumeAtPragma = context.text.resumeAt(pragma.begin);
    site.resumeAfterPragma = context.text.resumeAt(pragma.end);
}

Site planSite(const PlannerContext& context, SiteKind kind, unsigned number, const std::string& unit) {
    Site site;
    site.number = number;
    site.inTemplate = isInTemplate(context);
    KernelPlan& plan = site.plan;
    plan.kind = kind;
    plan.id = unit + "." + std::to_string(number);
    plan.where = context.locate(context.directive.getBeginLoc());
    plan.name = kernelName(plan.where);
    if (context.region != nullptr)
        plan.region = kernelName(context.locate(context.region->getBeginLoc()));
    if ((plan.obstacle = checkOutsideTarget(context))) {
        site.hasStub = false;
        return site;
    }

    const size_t failures = context.text.failures();
    locateText(context, site);
    plan.obstacle = readTeamSize(context, site);
    if (kind == SiteKind::Region)
        planRegion(context, site);
    else if (!plan.obstacle)
        plan.obstacle = planLoop(context, site);
    if (site.inTemplate && !context.index.context().getLangOpts().RTTI && !plan.obstacle)
        plan.obstacle = context.obstacle(Cause::Flag, "-fno-rtti in a template", context.directive.getBeginLoc());
    // Stubs and versions repeat parts of a loop, and the clauses of a region.
    const SourceText::Span repeated{site.pragma.begin, kind == SiteKind::Region ? site.pragma.end : site.end};
    if (context.text.failures() != failures || context.text.counts(repeated)) {
        site.hasStub = false;
        plan.obstacle = context.obstacle(Cause::Macro, "", context.directive.getBeginLoc());
    }
    return site;
}

/// Obeys the pragmas that stand right before the directive, and takes them off `pending`.
void obeyPragmas(const PlannerContext& context, const ParsedSource& parsed, std::vector<PragmaLine>& pending,
                 Site& site, std::string& errors) {
    const SourceManager& sources = parsed.context->getSourceManager();
    Directions directions;
    SourceLocation last;
    llvm::erase_if(pending, [&](const PragmaLine& line) {
        if (parsed.tokens[line.nextToken].getLocation() != context.directive.getBeginLoc())
            return false;
        last = line.begin;
        if (const std::string problem = readDirections(line.words, directions); !problem.empty())
            errors += pragmaError(sources, line.begin, problem);
        return true;
    });
    if (directions.cpuOnly || !directions.partition)
        site.plan.obstacle = context.obstacle(Cause::Directed, directions.cpuOnly ? "devices" : "partition", last);
    if (const std::string problem = applyDirections(directions, site); !problem.empty())
        errors += pragmaError(sources, last, problem);
    site.hasStub &= directions.partition;
    if (site.plan.kind == SiteKind::Region && site.plan.obstacle && site.plan.obstacle->cause == Cause::Directed)
        site.joinsTeam = false;
}

} // namespace

SourcePlan planSites(const ParsedSource& parsed, SourceText& text, const std::string& unit, bool withVersions) {
    const SyntaxIndex index(*parsed.context);
    const SourceManager& sources = parsed.context->getSourceManager();
    SourcePlan result;
    std::vector<PragmaLine> pending = parsed.pragmas;
    result.components = planComponents(parsed, index, text, pending, result.errors);
    llvm::DenseMap<const Stmt*, size_t> planned;
    for (const OMPExecutableDirective* directive : index.directives()) {
        const std::optional<SiteKind> kind = siteKindOf(*directive);
        if (!kind)
            continue;
        const OMPExecutableDirective* region =
            kind == SiteKind::TeamLoop ? index.enclosingDirective(directive) : nullptr;
        while (region != nullptr && !isOpenMPParallelDirective(region->getDirectiveKind()))
            region = index.enclosingDirective(region);
        const PlannerContext context{index, text, *directive, region};
        planned[directive] = result.sites.size();
        Site site = planSite(context, *kind, result.sites.size(), unit);
        obeyPragmas(context, parsed, pending, site, result.errors);
        if (region != nullptr)
            if (const Verdict& outer = result.sites[planned.lookup(region)].plan.obstacle;
                outer && outer->cause == Cause::Directed)
                site.plan.obstacle = outer;
        if (withVersions && !site.plan.obstacle)
            site.versions = planVersions(context, site);
        result.sites.push_back(std::move(site));
    }
    for (const auto& [directive, number] : planned) {
        Site& site = result.sites[number];
        const auto loops = site.joinsTeam && !site.plan.fixedTeam
                               ? loopsOfObliviousRegion(*cast<OMPExecutableDirective>(directive))
                               : std::nullopt;
        for (const OMPExecutableDirective* loop : loops.value_or(std::vector<const OMPExecutableDirective*>()))
            site.loopIds += (planned.contains(loop) ? result.sites[planned.lookup(loop)].plan.id : "unknown") + " ";
    }
    for (const PragmaLine& line : pending)
        result.errors +=
            pragmaError(sources, line.begin, "expected 'omp parallel', 'omp for' or 'omp sections' after it");
    for (const PragmaLine& line : parsed.pragmas) {
        const SourceText::Span span = text.pragma({line.begin, line.end});
        result.airaPragmas.push_back({span.begin, span.end});
    }
    result.staticLocals = findStaticLocals(parsed, text);
    const bool mayOffload = llvm::any_of(result.sites, [](const Site& site) { return !site.plan.obstacle; });
    if (mayOffload)
        result.timeLoops = findTimeLoops(index);
    // A region that has variants becomes a function, whose parameters have the variables' names.
    if ((mayOffload || result.sites.empty()) && result.components.empty())
        result.stackArrays = findStackArrays(parsed, index, text);
    llvm::erase_if(result.timeLoops,
                   [&](const TimeLoop& loop) { return text.counts({loop.condition.begin, loop.condition.end}); });
    return result;
}

} // namespace aira
