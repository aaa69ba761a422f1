#include "plan/dialect.hpp"

#include "plan/evaluation_order.hpp"
#include "plan/planner_context.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>

namespace aira {

using namespace clang;

namespace {

constexpr const char* kByteOrder = "scalar_storage_order";

/// The option in the text of GCC's `optimize` that changes a program's meaning.
std::string meaningfulOption(StringRef text) {
    for (const char* option : {"wrapv", "trapv", "no-strict-aliasing", "no-strict-overflow", "fp-contract=off",
                               "single-precision-constant", "short-enums", "pack-struct"})
        if (text.contains(option))
            return std::string("optimize(\"") + option + "\")";
    return "";
}

std::string inPragmas(const ParsedSource& parsed) {
    for (const AnyPragma& pragma : parsed.allPragmas) {
        if (pragma.text.starts_with(kByteOrder))
            return kByteOrder;
        if (std::string option = pragma.text.starts_with("GCC") ? meaningfulOption(pragma.text) : ""; !option.empty())
            return option;
    }
    return "";
}

/// Clang drops the attributes that it does not know, so only their tokens are left.
std::string inAttributes(const ParsedSource& parsed) {
    bool inOptimize = false;
    for (const Token& token : parsed.tokens) {
        const StringRef name = token.is(tok::identifier) ? token.getIdentifierInfo()->getName().trim('_') : "";
        if (name == kByteOrder)
            return kByteOrder;
        inOptimize = name == "optimize" || (inOptimize && token.isOneOf(tok::l_paren, tok::string_literal, tok::comma));
        if (inOptimize && token.is(tok::string_literal))
            if (std::string option = meaningfulOption(parsed.preprocessor->getSpelling(token)); !option.empty())
                return option;
    }
    return "";
}

std::string inLayout(const ValueDecl& value) {
    const ASTContext& context = value.getASTContext();
    const QualType type = context.getBaseElementType(value.getType());
    if (type->isDependentType() || type->isIncompleteType())
        return "";
    if (const auto* atomic = type->getAs<AtomicType>();
        atomic && context.getTypeSize(type) != context.getTypeSize(atomic->getValueType()))
        return "an _Atomic type whose size is no power of two";
    if (const auto* field = dyn_cast<FieldDecl>(&value);
        field && field->isBitField() && context.getTypeAlign(type) > context.getTypeSize(type))
        return "a bit-field of an over-aligned type";
    return "";
}

std::string inLayouts(const DeclContext& scope) {
    for (const Decl* declaration : scope.decls()) {
        if (declaration->getASTContext().getSourceManager().isInSystemHeader(declaration->getLocation()))
            continue;
        const auto* inner = dyn_cast<DeclContext>(declaration);
        std::string found = isa<VarDecl, FieldDecl>(declaration) ? inLayout(*cast<ValueDecl>(declaration))
                            : inner != nullptr                   ? inLayouts(*inner)
                                                                 : "";
        if (!found.empty())
            return found;
    }
    return "";
}

/// From C++20 on, GCC lets a derived class use the padding at the end of a plain base that declares a constructor, even
/// `= default`. Clang does not.
bool mayFillPadding(const CXXRecordDecl& derived) {
    const ASTContext& context = derived.getASTContext();
    return !derived.forallBases([&](const CXXRecordDecl* base) {
        if (!base->isPOD() || !base->hasUserDeclaredConstructor() || base->field_empty())
            return true;
        std::uint64_t end = 0;
        for (const FieldDecl* field : base->fields())
            end = context.getFieldOffset(field) + context.getTypeSize(field->getType());
        const std::uint64_t size = context.getTypeSize(base->getTypeForDecl());
        if (derived.getNumBases() > 1)
            return end >= size;
        return derived.field_empty() ||
               (llvm::alignTo(end, context.getTypeAlign(derived.field_begin()->getType())) >= size &&
                (end >= size || !derived.field_begin()->isBitField()));
    });
}

std::string inClasses(const ASTContext& context) {
    // By index, since working out a layout can add types.
    for (size_t index = 0; context.getLangOpts().CPlusPlus20 && index < context.getTypes().size(); ++index) {
        const auto* type = dyn_cast<RecordType>(context.getTypes()[index]);
        const CXXRecordDecl* record = type != nullptr ? type->getAsCXXRecordDecl() : nullptr;
        if (record != nullptr && record->isCompleteDefinition() && !record->isDependentContext() &&
            !context.getSourceManager().isInSystemHeader(record->getLocation()) && mayFillPadding(*record))
            return "the padding of a base with a defaulted constructor, in '" + record->getNameAsString() + "'";
    }
    return "";
}

/// In C, GCC computes with a bit-field that is wider than `int` in the field's own width, and Clang in its type's.
bool mayOverflowBitField(const Stmt* statement, const ASTContext& context) {
    const auto isWide = [&](const Expr* operand) {
        const FieldDecl* field = operand->getSourceBitField();
        return field != nullptr && field->getBitWidthValue(context) > context.getTypeSize(context.IntTy) &&
               field->getBitWidthValue(context) < context.getTypeSize(field->getType());
    };
    const auto isNarrow = [&](const Expr* operand) {
        const QualType type = operand->IgnoreParenImpCasts()->getType();
        return isWide(operand) || (type->isIntegerType() && context.getTypeSize(type) <= 32);
    };
    if (const auto* unary = dyn_cast<UnaryOperator>(statement))
        return llvm::is_contained({UO_Minus, UO_Not}, unary->getOpcode()) && isWide(unary->getSubExpr());
    const auto* binary = dyn_cast<BinaryOperator>(statement);
    if (binary != nullptr && binary->getOpcode() == BO_Shl)
        return isWide(binary->getLHS());
    return binary != nullptr && llvm::is_contained({BO_Add, BO_Sub, BO_Mul}, binary->getOpcode()) &&
           (isWide(binary->getLHS()) || isWide(binary->getRHS())) && isNarrow(binary->getLHS()) &&
           isNarrow(binary->getRHS());
}

} // namespace

std::string findDialect(const ParsedSource& parsed) {
    for (std::string found : {inPragmas(parsed), inAttributes(parsed),
                              inLayouts(*parsed.context->getTranslationUnitDecl()), inClasses(*parsed.context)})
        if (!found.empty())
            return found;
    return "";
}

std::vector<Obstacle> findUnportable(const ParsedSource& parsed, const HostCompiler& host) {
    const ASTContext& context = *parsed.context;
    const SourceManager& sources = context.getSourceManager();
    OrderChecker order(context.getLangOpts(),
                       host.defines("__ASSOCIATIVE_MATH__") || host.defines("__NO_SIGNED_ZEROS__"));
    std::vector<Obstacle> found;
    const auto add = [&](Cause cause, const std::string& subject, const Stmt* where) {
        if (const Location place = locate(sources, cast<Expr>(where)->getExprLoc()); place.line != 0)
            found.push_back({cause, subject, place, {}});
    };
    const auto check = [&](const Stmt* statement) {
        if (const auto conflict = order.check(statement)) {
            add(Cause::EvaluationOrder, conflict->place.name(), statement);
            add(Cause::EvaluationOrder, conflict->place.name(), conflict->change);
        }
        if (!context.getLangOpts().CPlusPlus && mayOverflowBitField(statement, context))
            add(Cause::Dialect, "arithmetic in a bit-field that is wider than an int", statement);
    };

    // The IR has a function for each lambda and each instance of a template.
    for (const llvm::Function& generated : *parsed.generator->GetModule()) {
        const auto* function =
            dyn_cast_or_null<FunctionDecl>(parsed.generator->GetDeclForMangledName(generated.getName()));
        if (function == nullptr || !function->hasBody(function) || function->getBody() == nullptr ||
            sources.isInSystemHeader(function->getLocation()))
            continue;
        Effects::forEachEvaluated(*function, check);
    }
    return found;
}

} // namespace aira
