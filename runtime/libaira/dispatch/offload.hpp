#pragma once

#include "dispatch/expressions.hpp"
#include "dispatch/registry.hpp"
#include "memory/courier.hpp"
#include "predictor/features.hpp"

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace aira {

/// Instructions in all of a launch's iterations; at least 1. Cheap enough for launches that stay on the CPU.
double workOf(const Binding& binding, const aira_loop& loop, int team);

/// About what an Offload would spend on following pointers. A list or a tree may lead to any small object.
double secondsToFollowRows(const Binding& binding, const aira_loop& loop, int team);

Values valuesOf(const Binding& binding, const aira_loop& loop, int team);

/// Whether mergeStates() can be used. The first call loads code.
bool canMergeStates(Binding& binding);
/// Combines what chunks left in Offload::state() with the variables as they are now, and hands the results to the stub.
void mergeStates(const Binding& binding, const aira_loop& loop, int team, std::span<const std::byte> states);

/// One launch, worked out as far as is possible without a device: its memory, and the variant that suits it.
class Offload {
public:
    /// The binding must have no reason to stay on the CPU. For `stackFloor`, see memory::stackOfProgram(); for
    /// `first`, AIRA_OP_FIRST.
    Offload(Binding& binding, const aira_loop& loop, int team, const void* stackFloor, std::uint64_t first = 0);
    /// A chunk of a launch. Any thread can make one, and neither this nor its runs use the stub's variables.
    Offload(const Offload& whole, Chunk chunk);

    /// Why these arguments keep it on the CPU; empty if they do not.
    [[nodiscard]] std::string_view problem() const { return problem_; }

    /// Needs an empty problem(), as run() does.
    [[nodiscard]] Features features() const;

    memory::LaunchResult run(bool timed, bool rehearsal);

    /// Where and how a chunk runs.
    struct Errand {
        memory::Courier* courier = nullptr; ///< Null for the main device.
        std::span<const memory::Footprint* const> rivals;
        bool streams = false;
    };

    /// Leaves its part of the results in state().
    memory::LaunchResult runChunk(const Errand& errand);
    [[nodiscard]] std::span<const std::byte> state() const { return results().subspan(kernel().result_bytes); }

    /// After a run that is Done: hands reductions and the like to the program.
    void deliverResults() const;

    [[nodiscard]] const aira_kernel& kernel() const { return *binding_.kernel; }
    [[nodiscard]] const aira_variant& variant() const { return *variant_; }
    [[nodiscard]] const Values& values() const { return values_; }
    [[nodiscard]] std::span<const std::byte> results() const { return results_; }
    [[nodiscard]] memory::Footprint& footprint() const { return *footprint_; }

private:
    /// A variant, and the grid to run it on.
    struct Way {
        const aira_variant* variant = nullptr;
        memory::Grid grid = memory::Grid::Usual;
        std::uint64_t lanes = 0; ///< 0 for the variant's own.
    };

    /// Null if it can run this launch.
    [[nodiscard]] const char* obstacleTo(const aira_variant& variant) const;
    /// If this launch can be fused with others.
    [[nodiscard]] std::optional<aira_grids> grids() const;
    void chooseVariant();
    /// In both lists, the usual way comes first.
    std::size_t listLanes(std::span<Way> ways) const;
    std::size_t listGrids(std::uint64_t lanes, std::span<Way> ways) const;
    memory::LaunchResult runAs(Way way, bool timed, bool rehearsal);
    memory::LaunchRequest requestFor(Way way, std::span<std::byte> parameters);

    Binding& binding_;
    const aira_loop& loop_;
    int team_;
    memory::Object stack_;
    Values values_;
    memory::FootprintPtr footprint_;
    const aira_variant* variant_ = nullptr;
    unsigned contenders_ = 0; ///< A bit for each variant that is worth measuring.
    std::string_view problem_;
    std::vector<std::byte> results_;
};

} // namespace aira
