#include "device/unit.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/LEB128.h>

namespace aira {
namespace {

constexpr llvm::StringLiteral kFormat = "aira-unit 1 ";

/// Each structure's fields, once, for writing and reading alike.
template <class Archive, class Value>
void visitFields(Archive& archive, Value& v) {
    using Type = std::remove_const_t<Value>;
    if constexpr (std::is_same_v<Type, Location>)
        archive(v.file, v.line, v.column);
    else if constexpr (std::is_same_v<Type, Obstacle>)
        archive(v.cause, v.subject, v.where, v.through);
    else if constexpr (std::is_same_v<Type, Capture>)
        archive(v.name, v.sharing, v.passing, v.afterwards, v.written, v.aliased, v.ownsMemory, v.checked,
                v.elementwise, v.reduction);
    else if constexpr (std::is_same_v<Type, KernelPlan>)
        archive(v.id, v.name, v.kind, v.where, v.region, v.obstacle, v.captures, v.countSlots, v.chunkSlot, v.sections,
                v.hasKernels, v.evenShares, v.divisible, v.watchesErrno, v.fixedTeam);
    else if constexpr (std::is_same_v<Type, UnitGlobal>)
        archive(v.symbol, v.aliasOf, v.size);
    else
        archive(v.source, v.kernels, v.functions, v.globals, v.unportable, v.strict, v.hostFuses, v.unprotected,
                v.host.optimises, v.host.fastMath, v.host.vectorBytes, v.bitcode);
}

class Writer {
public:
    explicit Writer(std::string& bytes) : out_(bytes) {}

    template <class... Values>
    void operator()(const Values&... values) {
        (write(values), ...);
    }

private:
    template <class Value>
    void write(const Value& value) {
        if constexpr (std::is_scalar_v<Value>)
            llvm::encodeULEB128(static_cast<std::uint64_t>(value), out_);
        else
            visitFields(*this, value);
    }
    void write(const std::string& text) {
        write(text.size());
        out_ << text;
    }
    template <class Value>
    void write(const std::vector<Value>& values) {
        write(values.size());
        for (const Value& value : values)
            write(value);
    }
    template <class Value>
    void write(const std::optional<Value>& value) {
        write(value.has_value());
        if (value)
            write(*value);
    }

    llvm::raw_string_ostream out_;
};

class Reader {
public:
    explicit Reader(llvm::StringRef bytes) : rest_(bytes) {}

    template <class... Values>
    void operator()(Values&... values) {
        (read(values), ...);
    }
    [[nodiscard]] bool readAll() const { return !damaged_ && rest_.empty(); }

private:
    std::uint64_t number() {
        unsigned length = 0;
        const char* problem = nullptr;
        const std::uint64_t value = llvm::decodeULEB128(rest_.bytes_begin(), &length, rest_.bytes_end(), &problem);
        damaged_ |= problem != nullptr;
        rest_ = rest_.substr(length);
        return value;
    }
    size_t length() {
        const std::uint64_t value = number();
        damaged_ |= value > rest_.size();
        return damaged_ ? 0 : value;
    }
    template <class Value>
    void read(Value& value) {
        if constexpr (std::is_scalar_v<Value>)
            value = static_cast<Value>(number());
        else
            visitFields(*this, value);
    }
    void read(std::string& text) {
        const size_t size = length();
        text = rest_.take_front(size);
        rest_ = rest_.drop_front(size);
    }
    template <class Value>
    void read(std::vector<Value>& values) {
        for (size_t count = length(); count > 0 && !damaged_; --count)
            read(values.emplace_back());
    }
    template <class Value>
    void read(std::optional<Value>& value) {
        if (number() != 0)
            read(value.emplace(Value()));
    }

    llvm::StringRef rest_;
    bool damaged_ = false;
};

} // namespace

std::string serialise(const Unit& unit) {
    std::string bytes;
    Writer writer(bytes);
    writer(unit);
    return kFormat.str() + llvm::encodeBase64(bytes);
}

llvm::Expected<std::vector<Unit>> parseUnits(llvm::StringRef section) {
    std::vector<Unit> units;
    for (llvm::StringRef line : llvm::split(section, '\n')) {
        line = line.ltrim('\0');
        // A unit from a newer compiler is skipped: its stubs find no kernels, and run on the CPU.
        if (!line.consume_front(kFormat))
            continue;
        std::vector<char> bytes;
        if (llvm::Error error = llvm::decodeBase64(line, bytes))
            return error;
        Reader reader({bytes.data(), bytes.size()});
        reader(units.emplace_back());
        if (!reader.readAll())
            return llvm::createStringError("an object file's " + kUnitSection + " section is damaged");
    }
    return units;
}

} // namespace aira
