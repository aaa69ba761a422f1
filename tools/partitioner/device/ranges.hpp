#pragma once

#include "device/kernel.hpp"
#include "device/polynomial.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace aira {

/// Bounds on the integers and addresses in a kernel, as expressions that a launch can evaluate.
///
/// A value becomes a polynomial over atoms: parameters of the launch, the iteration's indices, the counters of inner
/// loops, and opaque values such as loads. Every atom but a parameter has bounds in terms of earlier atoms, so the
/// extremes of a polynomial follow from eliminating atoms last to first, which is exact for triangular nests too.
/// Narrow arithmetic is taken as exact, with a guard that makes the result unknown in a launch where it could wrap.
class Ranges {
public:
    /// `first` is where the index in dimension 0 starts, if not at 0.
    Ranges(Kernel& kernel, llvm::Function& function, std::vector<Expression> counts, Expression first = kUnknown);

    /// Values in different copies vary apart from each other, as in two iterations of `scope`. What `scope` does
    /// not change is common to all copies; with no scope, that is what no inner loop changes.
    struct Copy {
        unsigned number = 0;
        const llvm::Loop* scope = nullptr;
    };

    /// The bytes from a pointer's base to the pointer.
    Polynomial offsetOf(llvm::Value* pointer, Copy copy);
    [[nodiscard]] llvm::Value* baseOf(llvm::Value* pointer) const;
    Polynomial valueOf(llvm::Value* integer, Copy copy);

    /// With parameters that are sums or products written out, so that equal values look alike.
    Polynomial expanded(const Polynomial& value);

    unsigned counterOf(const llvm::Loop* loop, Copy copy);
    unsigned indexAtom(unsigned dimension);
    /// The bytes by which `pointer` moves with each trip of `loop`.
    Polynomial strideOf(llvm::Value* pointer, const llvm::Loop* loop, Copy copy) {
        return offsetOf(pointer, copy).factor(counterOf(loop, copy)).first;
    }

    Expression lower(const Polynomial& value) { return extreme(value, false); }
    Expression upper(const Polynomial& value) { return extreme(value, true); }

    /// The most trips that `loop` makes.
    Expression tripsOf(const llvm::Loop* loop);
    /// Whether that bound is the same wherever the loop starts.
    bool hasFixedTrips(const llvm::Loop* loop);
    /// Whether its step is. If not, that bound can be far above the usual number.
    bool hasFixedStep(const llvm::Loop* loop);
    /// Whether it makes fewer as the index in `dimension` grows.
    bool shortensAlong(const llvm::Loop* loop, unsigned dimension);

    [[nodiscard]] bool isParameter(unsigned atom) const { return atoms_[atom].parameter; }
    /// What an opaque atom stands for; null for the others.
    [[nodiscard]] const llvm::SCEV* sourceOf(unsigned atom) const { return atoms_[atom].source; }
    [[nodiscard]] bool isInvariant(const Polynomial& value) const;
    /// {the terms that are, the others}, without guards.
    [[nodiscard]] std::pair<Polynomial, Polynomial> splitInvariant(const Polynomial& value) const;

    /// Whether `value` can differ between two iterations of the kernel, inner loops apart.
    [[nodiscard]] bool dependsOnIteration(const Polynomial& value) const;

private:
    /// One of the values among which a minimum, a maximum or a condition chooses.
    struct Choice {
        Polynomial value;
        Polynomial zero{}; ///< What is 0 where it is chosen.
    };
    /// How an opaque value comes from others. Its own bounds forget that, so `min(i + 64, n) - i` would reach n.
    struct Derivation {
        enum class Kind : std::uint8_t { None, Least, Greatest, Either, Quotient };
        Kind kind = Kind::None;
        std::vector<Choice> choices{}; ///< A quotient has its dividend here.
        Expression divisor = kUnknown;
    };
    struct Atom {
        bool parameter = false;
        bool sameInAllIterations = false;
        Expression expression = kUnknown;
        std::optional<Polynomial> lower;
        std::optional<Polynomial> upper;
        const llvm::SCEV* source = nullptr;
        Derivation derivation{};
    };
    enum class Sign : std::uint8_t { Signed, Unsigned, Subscript };

    Polynomial convert(const llvm::SCEV* value, Copy copy, bool subscript);
    Polynomial convertAfresh(const llvm::SCEV* value, Copy copy, bool subscript);
    std::optional<Polynomial> settle(const llvm::SCEV* value, Copy copy);
    std::optional<Polynomial> unshift(const llvm::Value& value, Copy copy);
    void guardWithin(Polynomial& value, std::int64_t least, std::int64_t most);
    Polynomial widen(const llvm::SCEV* value, Copy copy, Sign sign);
    Polynomial parameter(Expression expression);
    Polynomial expand(Expression expression, unsigned depth);
    [[nodiscard]] bool outlivesOperands(const llvm::SCEV* value) const;
    Polynomial opaque(const llvm::SCEV* value, Copy copy);
    std::pair<Expression, Expression> boundsOf(const llvm::SCEV* value, Copy copy, bool& exact, Derivation& how);
    std::pair<Expression, Expression> boundsOfQuotient(const Polynomial& a, const Polynomial& b, bool& exact,
                                                       Derivation& how);
    Expression extreme(const Polynomial& value, bool highest);
    Expression eliminate(const Polynomial& value, bool highest, unsigned& budget);
    Expression eliminateByBounds(const Polynomial& value, unsigned atom, bool highest, unsigned& budget);
    Expression eliminateByChoices(const Polynomial& value, unsigned atom, bool highest, unsigned& budget);
    Expression eliminateQuotients(const Polynomial& value, unsigned atom, bool highest, unsigned& budget);
    [[nodiscard]] bool areRelated(const Polynomial& a, const Polynomial& b) const;
    void addVarying(const Polynomial& value, std::set<unsigned>& atoms) const;
    unsigned intern(const void* identity, unsigned copy, llvm::function_ref<Atom()> make);

    Expressions& expressions_;
    llvm::ScalarEvolution& evolution_;
    const llvm::LoopInfo& loops_;
    std::vector<Expression> counts_;
    Expression first_;
    std::vector<Atom> atoms_;
    std::map<std::pair<const void*, unsigned>, unsigned> known_;
    std::map<std::tuple<const llvm::SCEV*, unsigned, const llvm::Loop*, bool>, Polynomial> converted_;
    llvm::DenseMap<const llvm::Value*, const llvm::SCEV*> offsets_;
    std::map<std::pair<unsigned, const llvm::Loop*>, unsigned> copies_;
    unsigned depth_ = 0;
    unsigned spareBudget_ = 0; ///< For following derivations, so that they cannot spoil a bound that needs none.
};

} // namespace aira
