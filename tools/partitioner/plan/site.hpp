#pragma once

#include "plan/kernel_plan.hpp"
#include "plan/version_plan.hpp"

namespace aira {

/// Offsets into the source text; the end is exclusive.
struct TextSpan {
    unsigned begin = 0;
    unsigned end = 0;
};

/// The bounds of a loop whose iterations can be run in several parts.
struct Division {
    TextSpan lower;
    TextSpan upper;
    std::string upperType;
    std::optional<unsigned> defaultClause; ///< Where one stands that would hide the stub's variables.
};

/// A large static array inside a function.
struct StaticLocal {
    std::string name;
    unsigned end = 0; ///< Of its declaration.
    std::string resume;
};

/// A local array that libaira may put on the heap.
struct StackArray {
    std::string name;
    unsigned number = 0;             ///< Makes its helpers' names unique in the file.
    unsigned declarator = 0;         ///< Where its name is.
    std::optional<TextSpan> zeros{}; ///< Its initialiser.
    TextSpan scope;                  ///< From the end of its declaration to that of its block.
    std::string resumeAtBegin;
    std::string resumeAtEnd;
    std::vector<unsigned> inClauses{}; ///< Where `shared` names it.

    [[nodiscard]] std::string pointer() const { return "aira_moved_" + std::to_string(number); }
};

/// A serial loop that launches kernels until its counter reaches its bound.
struct TimeLoop {
    TextSpan condition;
    std::string counter;
    std::string bound;
    std::int64_t step = 0; ///< 0 if it is no constant.
    int touches = 0;       ///< An aira_touch.
};

/// One `for` of a worksharing loop, as source text.
struct LoopText {
    enum class Test : std::uint8_t { Less, LessEqual, Greater, GreaterEqual };

    std::string counter;     ///< The variable's name.
    std::string declaration; ///< "int i" where the loop declares it; else empty.
    std::string type;
    std::string lower;
    std::string upper;
    std::string step;  ///< Its magnitude.
    std::string range; ///< In a range-based loop, in place of the four above.
    Test test = Test::Less;
    bool integer = false;       ///< Else a pointer, an iterator or a dependent type.
    bool constantLower = false; ///< Device code repeats constants, so that its optimiser sees them.
    bool constantStep = false;
    bool finalValue = false; ///< The counter is lastprivate.
    TextSpan header;         ///< "for (...)"
    std::string resumeAfterHeader;
    unsigned bodyEnd = 0;
    std::optional<Division> division; ///< Only for the outermost.

    [[nodiscard]] bool ascends() const { return test == Test::Less || test == Test::LessEqual; }
};

/// One part of a `sections` construct.
struct SectionText {
    TextSpan pragma; ///< Empty, at the start of the part, where the first has no directive.
    unsigned end = 0;
};

/// A directive that gets a stub: its plan, and the source text that the emitters need.
struct Site {
    KernelPlan plan;
    unsigned number = 0; ///< Makes the stub's names unique in the file.
    bool hasStub = true;
    bool joinsTeam = false; ///< A region whose threads tell libaira that they are in it.
    bool inTemplate = false;
    std::string loopIds; ///< For aira_site.loops.
    TextSpan pragma;
    unsigned end = 0;
    std::string resumeAtPragma; ///< The `#line` that must precede the pragma.
    std::string resumeAfterPragma;
    std::string threads = "0"; ///< An expression for aira_loop.threads.
    std::string chunk;
    std::vector<LoopText> loops;
    std::vector<SectionText> sections;
    std::vector<std::string> derived; ///< Declarations that repeat what each thread computed from its number.
    std::optional<VersionPlan> versions;

    /// The name of one of the stub's variables.
    [[nodiscard]] std::string local(const std::string& role) const {
        return "aira_" + role + "_" + std::to_string(number);
    }
    [[nodiscard]] std::string local(const std::string& role, size_t index) const {
        return local(role + std::to_string(index));
    }
};

} // namespace aira
