#include "rig.hpp"

#include "kernels.h"
#include "memory/host_access.hpp"

#include <array>
#include <fstream>
#include <iterator>
#include <mutex>

namespace aira::memory::testing {
namespace {

// Every kernel's expressions, by index.
enum Value : std::int8_t { To, From, Zero, Bytes, RowBytes };
using Values = std::array<std::optional<std::int64_t>, 5>;
constexpr std::array<aira_expression, 5> kExpressions{};

constexpr int kUpdate = AIRA_ACCESS_READ | AIRA_ACCESS_WRITE;
constexpr std::array kMixAccesses{
    aira_access{kUpdate, To, AIRA_NONE, Zero, Bytes, 0, 0, 0, "to", 1, AIRA_NONE},
    aira_access{AIRA_ACCESS_READ, From, AIRA_NONE, Zero, Bytes, 1, 0, 0, "from", 1, AIRA_NONE}};
constexpr std::array kFillAccesses{aira_access{AIRA_ACCESS_WRITE, To, AIRA_NONE, Zero, Bytes, 0, 0, 0, "to", 1, Bytes}};
constexpr std::array kRowsAccesses{
    aira_access{AIRA_ACCESS_READ | AIRA_ACCESS_POINTERS, To, AIRA_NONE, Zero, Bytes, 0, 0, 8, "rows", 8, AIRA_NONE},
    aira_access{kUpdate, AIRA_NONE, 0, Zero, RowBytes, 1, 0, 0, "rows[]", 1, AIRA_NONE}};

struct TestKernel {
    aira_variant variant{};
    aira_kernel kernel{};

    TestKernel(const char* entry, std::span<const aira_access> accesses, bool mayGiveUp = false) {
        variant.entry = entry;
        kernel.flags = mayGiveUp ? AIRA_KERNEL_MAY_GIVE_UP : 0;
        kernel.result_bytes = mayGiveUp ? sizeof(std::uint64_t) : 0;
        kernel.expressions = kExpressions.data();
        kernel.expression_count = kExpressions.size();
        kernel.accesses = accesses.data();
        kernel.access_count = accesses.size();
    }
};

const TestKernel mixKernel("mix", kMixAccesses);
const TestKernel hesitantMixKernel("mix", kMixAccesses, true);
const TestKernel fillKernel("fill", kFillAccesses);
const TestKernel rowsKernel("rows", kRowsAccesses);

std::array<std::uint8_t, 100'000> global;
aira_image image{};

std::int64_t integer(const void* pointer) {
    return reinterpret_cast<std::int64_t>(pointer);
}

Values mixValues(const void* to, const void* from, std::size_t count, bool rangesKnown) {
    return rangesKnown ? Values{integer(to), integer(from), 0, count} : Values{integer(to), integer(from)};
}

Values rowsValues(std::uint8_t* const* rows, std::size_t count, std::size_t length) {
    return {integer(rows), 0, 0, count * sizeof(void*), length};
}

[[gnu::noinline]] FootprintPtr footprintOf(const TestKernel& test, const Values& values) {
    return resolve(test.kernel, values, stackOfProgram(__builtin_frame_address(0)));
}

[[gnu::noinline]] LaunchResult run(const TestKernel& test, const Values& values, std::size_t items, std::uint64_t value,
                                   bool rehearsal = false) {
    parameters block{{}, static_cast<std::uint64_t>(*values[To]), static_cast<std::uint64_t>(*values[From]), value};
    std::array<std::byte, sizeof(std::uint64_t)> results{};
    const FootprintPtr footprint = resolve(test.kernel, values, stackOfProgram(__builtin_frame_address(0)));
    return launch({.image = &image,
                   .kernel = &test.kernel,
                   .variant = &test.variant,
                   .parameters = std::as_writable_bytes(std::span(&block, 1)),
                   .results = results,
                   .items = items,
                   .rehearsal = rehearsal},
                  *footprint);
}

void start() {
    std::ifstream file(AIRA_TEST_KERNELS, std::ios::binary);
    static const std::vector<unsigned char> library(std::istreambuf_iterator<char>(file), {});
    static const aira_code code{AIRA_CODE_EMU, 0, library.data(), library.size()};
    static const aira_module module{1, &code};
    static const aira_global registered{global.data(), global.size(), "global"};
    image.module_count = image.global_count = 1;
    image.modules = &module;
    image.globals = &registered;

    // Small enough that the property test evicts all the time.
    configure({.deviceBytes = 3 * kMiB, .deviceUuid = {}, .onCopy = [](const Copy& copy) {
                   (copy.toDevice ? bytesUploaded : bytesDownloaded) += copy.bytes;
                   bytesWired += copy.wired ? copy.bytes : 0;
                   downloads += copy.toDevice ? 0 : 1;
               }});
    allowProtection();
    addImage(image);
    openDevice(DeviceKind::Emu);
}

} // namespace

void startRig() {
    static std::once_flag once;
    std::call_once(once, start);
}

std::span<std::uint8_t> globalBytes() {
    return global;
}

LaunchResult mix(std::uint8_t* to, const std::uint8_t* from, std::size_t count, MixOptions options) {
    return run(options.giveUp ? hesitantMixKernel : mixKernel, mixValues(to, from, count, options.rangesKnown), count,
               options.giveUp, options.rehearsal);
}

FootprintPtr mixFootprint(const std::uint8_t* to, const std::uint8_t* from, std::size_t count, bool rangesKnown) {
    return footprintOf(mixKernel, mixValues(to, from, count, rangesKnown));
}

LaunchResult fill(std::uint8_t* to, std::size_t count, std::uint8_t first) {
    return run(fillKernel, mixValues(to, nullptr, count, true), count, first);
}

LaunchResult incrementRows(std::uint8_t* const* rows, std::size_t count, std::size_t length) {
    return run(rowsKernel, rowsValues(rows, count, length), count, length);
}

FootprintPtr rowsFootprint(std::uint8_t* const* rows, std::size_t count, std::size_t length) {
    return footprintOf(rowsKernel, rowsValues(rows, count, length));
}

} // namespace aira::memory::testing
