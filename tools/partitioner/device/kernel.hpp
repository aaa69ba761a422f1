#pragma once

#include "device/kernel_image.hpp"
#include "device/markers.hpp"
#include "device/pipeline.hpp"
#include "device/unit.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include <set>

namespace aira {

/// An operation whose operands may be combined in any order.
enum class Fold : std::uint8_t {
    Add,
    Multiply,
    And,
    Or,
    Xor,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    FloatMin,
    FloatMax
};

/// A scalar inside a captured variable.
struct Cell {
    unsigned slot = 0;
    std::uint64_t offset = 0;
    llvm::Type* type = nullptr;
    unsigned stateOffset = 0; ///< Where it is in the state, if it is part of a Carrier.
};

/// A value that iterations hand back to the host.
///
/// Each iteration yields a contribution: a block of bytes, the state, that holds a field for every cell of every
/// carrier. Contributions are combined in any order, and last of all with the variables' original values.
struct Carrier {
    enum class Kind : std::uint8_t {
        Declared, ///< A `reduction` clause: Clang's initialiser and combiner, over the whole variable.
        Folded,   ///< The same, recognised in code that has no clause.
        Latest,   ///< What the last iteration to write it wrote.
        Best,     ///< The first cell is a minimum or maximum, and the others go with it.
    };
    Kind kind = Kind::Latest;
    std::vector<Cell> cells;
    Fold fold = Fold::Add;
    llvm::ConstantInt* sets = nullptr; ///< Folded: it only tells whether any iteration has set a flag to this.
    llvm::CmpInst::Predicate better = llvm::CmpInst::BAD_ICMP_PREDICATE; ///< Best: the test of new against old.
    unsigned offset = 0; ///< In the state. Declared: the variable. Latest and Best: the writer's order + 1, or 0.
    unsigned slot = 0;   ///< Declared only, as are the rest.
    std::uint64_t size = 0;
    bool byUser = false;                   ///< With `declare reduction`.
    llvm::Function* initialiser = nullptr; ///< void(ptr fresh, ptr original)
    llvm::Function* combiner = nullptr;    ///< void(ptr* into, ptr* from)
};

/// A kernel in the making. `body` runs one iteration; it takes no arguments, and uses markers instead.
struct Kernel {
    Kernel(const Unit& owner, const KernelPlan& kernelPlan, Pipeline& passes)
        : unit(owner), plan(kernelPlan), pipeline(passes) {}

    const Unit& unit;
    const KernelPlan& plan;
    Pipeline& pipeline;
    llvm::ArrayRef<Obstacle> unportable;                 ///< Of all units, since callees come from any.
    const llvm::StringSet<>* programFunctions = nullptr; ///< What any unit defines for the others.
    llvm::Function* body = nullptr;
    KernelImage image;
    Expressions expressions;
    std::vector<Expression> counts;          ///< The extent of each Marker::Index.
    std::vector<std::uint64_t> sizes;        ///< Of each capture; 0 for a variable-length array.
    std::set<unsigned> owned;                ///< Captures that stay in memory, and are thread 0's own.
    std::vector<llvm::WeakVH> checkedArrays; ///< Private arrays that an iteration might read before it writes.
    std::vector<std::pair<llvm::GlobalVariable*, unsigned>> boundGlobals; ///< With their slots.
    std::vector<Carrier> carriers;
    Verdict shareObstacle; ///< What stops it, unless it is launched by shares.
    unsigned stateBytes = 0;
    bool needsDisjoint = false; ///< No variant is right unless AIRA_VARIANT_DISJOINT holds.
    bool seesTeam = false;
    bool followsLists = false;

    [[nodiscard]] llvm::Module& module() const { return *body->getParent(); }
    [[nodiscard]] const llvm::DataLayout& layout() const { return module().getDataLayout(); }

    /// An obstacle at the user's line nearest to `instruction`, with the calls that lead there.
    [[nodiscard]] Obstacle obstacle(Cause cause, std::string subject, const llvm::Instruction* instruction) const;

    /// The address of a global variable of the host.
    Expression addressOf(const llvm::GlobalVariable& global);

    /// `expression` as a value of `type` in the body.
    static llvm::Value* valueOf(llvm::IRBuilderBase& builder, Expression expression, llvm::Type* type) {
        return createMarker(builder, Marker::Value, type, expression);
    }

    /// The number of the iteration in the serial loop.
    llvm::Value* order(llvm::IRBuilderBase& builder) const;

    /// Reserves bytes in the state.
    unsigned reserveState(std::uint64_t size);

    /// A name that the user would know for what a pointer-valued expression points to.
    [[nodiscard]] std::string describe(Expression pointer) const;
};

} // namespace aira
