#include "dispatch/offload.hpp"

#include "dispatch/process.hpp"
#include "dispatch/row_count.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace aira {
namespace {

Value objectEnd(std::uintptr_t address) {
    const auto object = memory::objectAt(address);
    return object ? Value(object->begin + object->size) : Value();
}

ExpressionInputs inputsOf(const Binding& binding, const aira_loop& loop, int team, std::uint64_t first = 0) {
    const aira_image& image = *binding.loaded->image;
    return {loop, team, {image.globals, image.global_count}, memory::load, objectEnd, {first}};
}

/// The emulated device is a small one, so that tests of modest size reach every variant.
std::uint64_t enoughItems(const aira_variant& variant) {
    constexpr int kSmallness = 512;
    return variant.enough_items / (Process::get().settings().device == DeviceChoice::Emu ? kSmallness : 1);
}

std::vector<std::byte> packParameters(const aira_kernel& kernel, const Values& values) {
    static_assert(std::endian::native == std::endian::little, "An expression's low bytes must come first");
    std::vector<std::byte> block(kernel.parameter_bytes);
    for (const aira_parameter& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
        const std::int64_t value = values[parameter.index].value_or(0);
        std::memcpy(block.data() + parameter.offset, &value, sizeof value);
    }
    return block;
}

void deliver(const aira_kernel& kernel, const aira_loop& loop, const std::byte* results) {
    for (const aira_result& result : std::span(kernel.results, kernel.result_count))
        std::memcpy(loop.slots[result.slot], results + result.offset, result.size);
}

} // namespace

Values valuesOf(const Binding& binding, const aira_loop& loop, int team) {
    return {{binding.kernel->expressions, binding.kernel->expression_count}, inputsOf(binding, loop, team)};
}

double secondsToFollowRows(const Binding& binding, const aira_loop& loop, int team) {
    constexpr double kRowSeconds = 150e-9;
    constexpr double kNodeSeconds = 1e-6;
    const std::span accesses(binding.kernel->accesses, binding.kernel->access_count);
    const bool isDeep =
        std::ranges::any_of(accesses, [](const aira_access& access) { return (access.flags & AIRA_ACCESS_DEEP) != 0; });
    if (!isDeep && std::ranges::all_of(accesses, [](const aira_access& access) { return access.through == AIRA_NONE; }))
        return 0;
    return kRowSeconds * countRows(accesses, valuesOf(binding, loop, team), inputsOf(binding, loop, team)) +
           (isDeep ? kNodeSeconds * static_cast<double>(memory::smallObjects()) : 0);
}

bool canMergeStates(Binding& binding) {
    const aira_kernel& kernel = *binding.kernel;
    if (kernel.partial_bytes > 0 && binding.hostEntry == nullptr)
        binding.hostEntry = loadHostEntry(binding.loaded->image->modules[kernel.variants->module], *kernel.variants);
    return kernel.partial_bytes == 0 || binding.hostEntry != nullptr;
}

/// Only the kernel's code knows how. So the host runs a block with no items, as the last of a launch whose other blocks
/// have left these states.
void mergeStates(const Binding& binding, const aira_loop& loop, int team, std::span<const std::byte> states) {
    const aira_kernel& kernel = *binding.kernel;
    if (states.empty())
        return;
    const std::uint32_t finished = states.size() / kernel.partial_bytes;
    std::vector<std::byte> partials(memory::kPartialsHeaderBytes + kernel.partial_bytes + states.size());
    std::memcpy(partials.data(), &finished, sizeof finished);
    std::ranges::copy_backward(states, partials.end());
    std::vector<std::byte> results(kernel.result_bytes);

    aira_launch_header header{};
    header.results = reinterpret_cast<std::uintptr_t>(results.data());
    header.partials = reinterpret_cast<std::uintptr_t>(partials.data());
    header.mirror_mask = UINT64_MAX;
    header.blocks = finished + 1;
    std::vector<std::byte> parameters = packParameters(kernel, valuesOf(binding, loop, team));
    std::memcpy(parameters.data(), &header, sizeof header);
    binding.hostEntry.load()(parameters.data(), 0);
    deliver(kernel, loop, results.data());
}

double workOf(const Binding& binding, const aira_loop& loop, int team) {
    const Values values(binding.instructions, inputsOf(binding, loop, team));
    const std::uint64_t each = values.count(static_cast<std::int32_t>(binding.instructions.size()) - 1);
    return std::max(static_cast<double>(loop.iterations), 1.0) * std::max(static_cast<double>(each), 1.0);
}

Offload::Offload(Binding& binding, const aira_loop& loop, int team, const void* stackFloor, std::uint64_t first)
    : binding_(binding), loop_(loop), team_(team), stack_(memory::stackOfProgram(stackFloor)),
      values_({kernel().expressions, kernel().expression_count}, inputsOf(binding, loop, team, first)),
      footprint_(memory::resolve(kernel(), values_.all(), stack_)), problem_(memory::summary(*footprint_).problem) {
    if (problem_.empty())
        chooseVariant();
}

Offload::Offload(const Offload& whole, Chunk chunk)
    : binding_(whole.binding_), loop_(whole.loop_), team_(whole.team_), stack_(whole.stack_),
      values_({kernel().expressions, kernel().expression_count},
              {loop_, team_, {}, nullptr, nullptr, chunk, whole.values_.all()}),
      footprint_(memory::resolve(kernel(), values_.all(), stack_)), problem_(memory::summary(*footprint_).problem) {
    if (problem_.empty())
        chooseVariant();
}

const char* Offload::obstacleTo(const aira_variant& variant) const {
    if (variant.condition != AIRA_NONE && values_.count(variant.condition) == 0)
        return "its arguments are outside what its device code was compiled for";
    if (!values_[variant.items] || (variant.scratch_bytes != AIRA_NONE && !values_[variant.scratch_bytes]))
        return "its size cannot be worked out before it runs";
    const bool overlaps = ((variant.flags & AIRA_VARIANT_DISJOINT) != 0 && values_.count(kernel().apart) == 0 &&
                           !memory::groupsAreDisjoint(*footprint_)) ||
                          ((variant.flags & AIRA_VARIANT_ROWS_APART) != 0 && !memory::rowsAreApart(*footprint_));
    return overlaps ? "its arrays overlap" : nullptr;
}

std::optional<aira_grids> Offload::grids() const {
    const aira_sweep& sweep = kernel().sweep;
    if (sweep.most_steps < 3 || !Process::get().settings().fuse ||
        obstacleTo(kernel().variants[kernel().variant_count - 1]) != nullptr)
        return std::nullopt;
    aira_grids grids{};
    grids.from = values_.count(sweep.from);
    grids.to = values_.count(sweep.to);
    grids.pitch = values_[sweep.pitch].value_or(0);
    grids.lowest = values_[sweep.lowest].value_or(0);
    grids.highest = values_[sweep.highest].value_or(0);
    grids.rows = static_cast<std::int32_t>(values_.count(sweep.rows));
    grids.columns = static_cast<std::int32_t>(values_.count(sweep.columns));
    return grids;
}

void Offload::chooseVariant() {
    const char* obstacle = "it has no device code";
    for (const aira_variant& variant : std::span(kernel().variants, kernel().variant_count)) {
        if ((variant.flags & AIRA_VARIANT_FUSES) != 0)
            continue;
        if (const char* found = obstacleTo(variant)) {
            obstacle = found;
        } else {
            constexpr std::uint64_t kBenefitOfDoubt = 4;
            const auto suits = [&](std::uint64_t leeway) {
                const std::uint64_t items = values_.count(variant.items);
                return (variant.flags & AIRA_VARIANT_FOR_FEW) != 0
                           ? items <= values_.count(variant.lanes) * enoughItems(variant) * leeway
                           : items >= enoughItems(variant) / leeway;
            };
            if (suits(kBenefitOfDoubt))
                contenders_ |= 1U << (&variant - kernel().variants);
            if (suits(1) && variant_ == nullptr)
                variant_ = &variant;
            if (variant.enough_items == 0)
                break;
        }
    }
    if (variant_ == nullptr)
        problem_ = obstacle;
}

/// Rows of a sparse matrix or a graph may be far shorter than the guess, or a few of them far longer.
std::size_t Offload::listLanes(std::span<Way> ways) const {
    constexpr std::uint64_t kFarthest = 8;
    ways[0] = {variant_};
    if ((variant_->flags & AIRA_VARIANT_ANY_LANES) == 0)
        return 1;
    const std::uint64_t guess = values_.count(variant_->lanes);
    std::size_t count = 1;
    // Their number must not depend on the guess, which can change from launch to launch.
    for (const std::uint64_t lanes : {2, 8, 32})
        ways[count++] = {.variant = variant_, .lanes = std::clamp(lanes, guess / kFarthest, guess * kFarthest)};
    return count;
}

std::size_t Offload::listGrids(std::uint64_t lanes, std::span<Way> ways) const {
    using memory::Grid;
    std::size_t count = 0;
    for (const Grid grid : {Grid::Usual, Grid::SmallBlocks, Grid::OneWave}) {
        ways[count++] = {variant_, grid, lanes};
        for (unsigned others = contenders_; others != 0 && grid != Grid::SmallBlocks; others &= others - 1) {
            if (const aira_variant* other = kernel().variants + std::countr_zero(others); other != variant_)
                ways[count++] = {other, grid};
        }
    }
    return count;
}

Features Offload::features() const {
    const auto count = [&](std::int32_t expression) { return static_cast<double>(values_.count(expression)); };
    const memory::FootprintSummary& memory = memory::summary(*footprint_);
    Features features;
    for (std::size_t i = 0; i < AIRA_STATIC_FEATURES; ++i)
        features.*kFeatureFields[i].member = kernel().features[i];
    features.workItems = static_cast<double>(loop_.iterations);
    features.memoryTx = static_cast<double>(memory.bytes);
    features.memoryRx = static_cast<double>(memory.bytesWritten);
    features.instructions = count(kernel().instructions);
    features.floatOperations = count(kernel().float_operations);
    features.memoryBytes = count(kernel().memory_bytes);
    features.scattered = count(variant_->scattered);
    features.deviceItems =
        std::max(count(variant_->items), count(kernel().variants[std::bit_width(contenders_) - 1].items));
    features.cpuThreads = team_;
    features.cpuCycles = count(kernel().cpu_cycles) / AIRA_PARTS_OF_A_CYCLE;
    features.cpuScattered = count(kernel().cpu_scattered);
    features.atomics = count(kernel().atomics);
    return sanitised(features);
}

memory::LaunchResult Offload::run(bool timed, bool rehearsal) {
    const std::unique_lock lock(binding_.contestsMutex, std::try_to_lock);
    if (!lock)
        return runAs({variant_}, timed, rehearsal);
    const double work = std::max(static_cast<double>(loop_.iterations) * values_.count(kernel().instructions), 1.0);
    placement::Contests& contests = binding_.contests[{std::ilogb(work), contenders_}];
    std::array<Way, placement::Contest::kMaxWays> ways;
    placement::Contest* contest = &contests.lanes;
    placement::Contest::Turn turn = contest->next(listLanes(ways));
    if (!turn.timed) {
        contest = &contests.grids;
        turn = contest->next(listGrids(ways.at(turn.way).lanes, ways));
    }
    memory::LaunchResult result = runAs(ways.at(turn.way), timed || turn.timed, rehearsal);
    if (turn.timed && result.outcome == memory::LaunchOutcome::Done)
        contest->record(turn.way, result.kernelSeconds, work);
    return result;
}

memory::LaunchRequest Offload::requestFor(Way way, std::span<std::byte> parameters) {
    const std::uint64_t lanes = values_.count(way.variant->lanes);
    const std::uint64_t items = values_.count(way.variant->items);
    return {.image = binding_.loaded->image,
            .kernel = &kernel(),
            .variant = way.variant,
            .parameters = parameters,
            .results = results_,
            .items = way.lanes > 0 ? items / lanes * way.lanes : items,
            .scratchBytes = values_.count(way.variant->scratch_bytes),
            .lanes = way.lanes > 0 ? way.lanes : lanes,
            .grid = way.grid};
}

memory::LaunchResult Offload::runAs(Way way, bool timed, bool rehearsal) {
    std::vector<std::byte> parameters = packParameters(kernel(), values_);
    results_.assign(kernel().result_bytes, {});
    memory::LaunchRequest request = requestFor(way, parameters);
    request.timed = timed;
    request.rehearsal = rehearsal;
    request.grids = timed ? std::nullopt : grids();
    return memory::launch(request, *footprint_);
}

memory::LaunchResult Offload::runChunk(const Errand& errand) {
    std::vector<std::byte> parameters = packParameters(kernel(), values_);
    results_.assign(kernel().result_bytes + kernel().partial_bytes, {});
    memory::LaunchRequest request = requestFor({variant_}, parameters);
    request.timed = true;
    request.rivals = errand.rivals;
    request.streams = errand.streams;
    return errand.courier != nullptr ? errand.courier->launch(request, *footprint_)
                                     : memory::launch(request, *footprint_);
}

void Offload::deliverResults() const {
    deliver(kernel(), loop_, results_.data());
}

} // namespace aira
