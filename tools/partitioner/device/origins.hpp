#pragma once

#include "device/kernel.hpp"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/SetVector.h>

namespace aira {

/// One instruction's use of the memory behind one pointer.
struct MemoryAccess {
    llvm::Instruction* instruction = nullptr;
    unsigned operand = 0;
    llvm::Value* length = nullptr; ///< In bytes.
    bool reads = false;
    bool writes = false;

    [[nodiscard]] llvm::Value* pointer() const { return instruction->getOperand(operand); }
};

std::vector<MemoryAccess> memoryAccesses(llvm::Function& function);

/// Where pointers come from: a points-to analysis whose objects are named by the way that the kernel reaches them.
class Origins {
public:
    enum class Kind : std::uint8_t {
        Unknown,
        Root,     ///< Host memory behind a pointer that the launch can compute.
        Loaded,   ///< Host memory behind the pointers that lie in another source.
        Private,  ///< The device thread's own.
        Constant, ///< Part of the device code.
    };

    struct Source {
        Kind kind = Kind::Unknown;
        llvm::Value* value = nullptr;  ///< Private and Constant.
        Expression pointer = kUnknown; ///< Root.
        int parent = -1;               ///< Loaded, as are the next three.
        std::int64_t offset = 0;
        std::int64_t stride = 0;
        llvm::SmallSetVector<llvm::Instruction*, 2> loads;
        bool deep = false; ///< It holds pointers to more of its kind, as a list or a tree does.

        [[nodiscard]] bool onHost() const { return kind == Kind::Root || kind == Kind::Loaded; }
    };

    /// A pointer is `offset` plus a multiple of `stride` bytes into a source.
    struct Place {
        std::int64_t offset = 0;
        std::int64_t stride = 0;
        bool operator==(const Place&) const = default;
    };
    using Places = std::map<int, Place>;

    Origins(Kernel& kernel, llvm::Function& function);

    [[nodiscard]] const Places& of(llvm::Value* pointer);
    [[nodiscard]] const Source& operator[](int source) const { return sources_[source]; }
    [[nodiscard]] size_t size() const { return sources_.size(); }

    /// Whether any source of `pointer` is of this kind.
    [[nodiscard]] bool mayBe(llvm::Value* pointer, Kind kind);
    [[nodiscard]] bool mayBeOnHost(llvm::Value* pointer) {
        return mayBe(pointer, Kind::Root) || mayBe(pointer, Kind::Loaded);
    }

    /// Sources that one pointer can lead to are in one group. A null pointer has group -1.
    [[nodiscard]] int groupOf(int source) const { return static_cast<int>(groups_.findLeader(source)); }
    [[nodiscard]] int groupOf(llvm::Value* pointer) {
        return of(pointer).empty() ? -1 : groupOf(of(pointer).begin()->first);
    }

    /// Whether two pointers can lead to one byte. With `disjoint`, AIRA_VARIANT_DISJOINT holds.
    [[nodiscard]] bool mayMeet(llvm::Value* a, llvm::Value* b, bool disjoint) {
        return groupOf(a) == groupOf(b) || (!disjoint && mayBeOnHost(a) && mayBeOnHost(b));
    }

    /// The root from which a source on the host is reached.
    [[nodiscard]] Expression rootOf(int source) const;

    /// As the user would write it.
    [[nodiscard]] std::string nameOf(int source) const;

    /// The private sources whose addresses are kept in memory.
    [[nodiscard]] std::set<int> storedPrivates() const;

private:
    int sourceOf(llvm::Value* value, Kind kind, Expression pointer = kUnknown);
    int loadedFrom(int parent, Place place, llvm::Instruction* load);
    Places contentsAt(const Places& addresses, llvm::Instruction* load);
    Places compute(llvm::Value* value);
    bool store(llvm::Value* address, const Places& values);
    bool update(llvm::Instruction& instruction);

    Kernel& kernel_;
    std::vector<Source> sources_;
    std::map<std::tuple<const void*, int, std::int64_t, std::int64_t>, int> known_;
    std::map<llvm::Value*, Places> places_;
    std::map<int, Places> contents_; ///< Of private sources.
    llvm::IntEqClasses groups_;
};

} // namespace aira
