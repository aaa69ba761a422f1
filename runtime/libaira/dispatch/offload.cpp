#include "dispatch/offload.hpp"

#include "dispatch/process.hpp"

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
    return {loop, team, {image.globals, image.global_count}, memory::load, objectEnd, first};
}

/// The emulated device is a small one, so that tests of modest size reach every variant.
std::uint64_t enoughItems(const aira_variant& variant) {
    constexpr int kSmallness = 512;
    return variant.enough_items / (Process::get().settings().device == DeviceChoice::Emu ? kSmallness : 1);
}

} // namespace

double workOf(const Binding& binding, const aira_loop& loop, int team) {
    const Values values(binding.instructions, inputsOf(binding, loop, team));
    const std::uint64_t each = values.count(static_cast<std::int32_t>(binding.instructions.size()) - 1);
    return std::max(static_cast<double>(loop.iterations), 1.0) * std::max(static_cast<double>(each), 1.0);
}

Offload::Offload(Binding& binding, const aira_loop& loop, int team, const void* stackFloor, std::uint64_t first)
    : binding_(binding), loop_(loop), team_(team),
      values_({kernel().expressions, kernel().expression_count}, inputsOf(binding, loop, team, first)),
      footprint_(memory::resolve(kernel(), values_.all(), stackFloor)), problem_(memory::summary(*footprint_).problem) {
    if (problem_.empty())
        chooseVariant();
}

void Offload::chooseVariant() {
    const char* obstacle = "it has no device code";
    for (const aira_variant& variant : std::span(kernel().variants, kernel().variant_count)) {
        if (variant.condition != AIRA_NONE && values_.count(variant.condition) == 0) {
            obstacle = "its arguments are outside what its device code was compiled for";
        } else if (!values_[variant.items] || (variant.scratch_bytes != AIRA_NONE && !values_[variant.scratch_bytes])) {
            obstacle = "its size cannot be worked out before it runs";
        } else if ((variant.flags & AIRA_VARIANT_DISJOINT) != 0 && values_.count(kernel().apart) == 0 &&
                   !memory::groupsAreDisjoint(*footprint_)) {
            obstacle = "its arrays overlap";
        } else {
            constexpr int kBenefitOfDoubt = 4;
            const std::uint64_t items = values_.count(variant.items);
            if (items >= enoughItems(variant) / kBenefitOfDoubt)
                contenders_ |= 1U << (&variant - kernel().variants);
            if (items >= enoughItems(variant) && variant_ == nullptr)
                variant_ = &variant;
            if (variant.enough_items == 0)
                break;
        }
    }
    if (variant_ == nullptr)
        problem_ = obstacle;
}

std::size_t Offload::listWays(std::span<Way> ways) const {
    using memory::Grid;
    std::size_t count = 0;
    for (const Grid grid : {Grid::Usual, Grid::SmallBlocks, Grid::OneWave}) {
        ways[count++] = {variant_, grid};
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
    features.deviceItems = count(kernel().variants[std::bit_width(contenders_) - 1].items);
    features.cpuThreads = team_;
    return sanitised(features);
}

std::vector<std::byte> Offload::packParameters() const {
    static_assert(std::endian::native == std::endian::little, "An expression's low bytes must come first");
    std::vector<std::byte> block(kernel().parameter_bytes);
    for (const aira_parameter& parameter : std::span(kernel().parameters, kernel().parameter_count)) {
        std::byte* field = block.data() + parameter.offset;
        if (parameter.source == AIRA_PARAMETER_SLOT) {
            std::memcpy(field, loop_.slots[parameter.index], parameter.size);
        } else {
            const std::int64_t value = values_[parameter.index].value_or(0);
            std::memcpy(field, &value, std::min<std::size_t>(parameter.size, sizeof value));
        }
    }
    return block;
}

memory::LaunchResult Offload::run(bool timed, bool rehearsal) {
    const std::unique_lock lock(binding_.contestsMutex, std::try_to_lock);
    if (!lock)
        return runAs({variant_}, timed, rehearsal);
    const double work = std::max(static_cast<double>(loop_.iterations) * values_.count(kernel().instructions), 1.0);
    placement::Contest& contest = binding_.contests[{std::ilogb(work), contenders_}];
    std::array<Way, placement::Contest::kMaxWays> ways;
    const placement::Contest::Turn turn = contest.next(listWays(ways));
    memory::LaunchResult result = runAs(ways.at(turn.way), timed || turn.timed, rehearsal);
    if (turn.timed && result.outcome == memory::LaunchOutcome::Done)
        contest.record(turn.way, result.kernelSeconds, work);
    return result;
}

memory::LaunchResult Offload::runAs(Way way, bool timed, bool rehearsal) {
    std::vector<std::byte> parameters = packParameters();
    results_.assign(kernel().result_bytes, {});
    return memory::launch({.image = binding_.loaded->image,
                           .kernel = &kernel(),
                           .variant = way.variant,
                           .parameters = parameters,
                           .results = results_,
                           .items = values_.count(way.variant->items),
                           .scratchBytes = values_.count(way.variant->scratch_bytes),
                           .lanes = values_.count(way.variant->lanes),
                           .grid = way.grid,
                           .timed = timed,
                           .rehearsal = rehearsal},
                          *footprint_);
}

void Offload::deliverResults() const {
    for (const aira_result& result : std::span(kernel().results, kernel().result_count))
        std::memcpy(loop_.slots[result.slot], results_.data() + result.offset, result.size);
}

} // namespace aira
