/// Random sequences of allocations, host accesses, system calls and kernels, against plain memory.
#include "rig.hpp"

#include "memory/heap/heap.hpp"
#include "memory/host_access.hpp"
#include "memory/wire.hpp"

#include <gtest/gtest.h>

#include <sys/mman.h>
#include <unistd.h>

#include <numeric>
#include <random>
#include <thread>

// Faults are served inside a signal handler by design.
extern "C" const char* __tsan_default_options() {
    return "report_signal_unsafe=0:halt_on_error=1:handle_segv=0";
}

namespace aira::memory::testing {
namespace {

class Simulation {
public:
    /// `borrowed` is memory that it may use but not free.
    Simulation(unsigned seed, std::initializer_list<std::span<std::uint8_t>> borrowed)
        : random_(seed), file_(memfd_create("oracle", 0)), borrowedCount_(borrowed.size()) {
        for (const std::span<std::uint8_t> bytes : borrowed)
            arrays_.push_back({bytes.data(), {bytes.begin(), bytes.end()}});
        while (arrays_.size() < kArrays)
            arrays_.push_back(allocate());
    }

    void run(int steps) {
        static constexpr std::array kSteps{&Simulation::replace,  &Simulation::resize,    &Simulation::hostRead,
                                           &Simulation::hostRead, &Simulation::hostWrite, &Simulation::copyFile,
                                           &Simulation::mixSome,  &Simulation::mixSome,   &Simulation::mixSome,
                                           &Simulation::fillSome, &Simulation::rows,      &Simulation::loadOne,
                                           &Simulation::renew};
        for (int step = 0; step < steps && !::testing::Test::HasFailure(); ++step)
            (this->*kSteps[below(kSteps.size())])();
        for (std::size_t index = 0; index < arrays_.size(); ++index) {
            EXPECT_TRUE(
                std::ranges::equal(arrays_[index].oracle, std::span(arrays_[index].real, arrays_[index].size())));
            if (index >= borrowedCount_)
                heap::release(arrays_[index].real);
        }
        EXPECT_GT(launchesDone_, steps / 8);
        heap::release(static_cast<void*>(table_));
        close(file_);
    }

private:
    static constexpr std::size_t kArrays = 10;

    struct Array {
        std::uint8_t* real = nullptr;
        std::vector<std::uint8_t> oracle;

        [[nodiscard]] std::size_t size() const { return oracle.size(); }
    };

    struct Slice {
        std::uint8_t* real;
        std::uint8_t* oracle;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }

    std::size_t someSize() {
        // The fixed sizes make neighbours in a slab, of this thread's and of others.
        constexpr std::array<std::size_t, 6> kSizes{40, 700, 700, 9000, 9000, 140'000};
        return below(3) == 0 ? 1 + below(std::size_t{2} << below(18)) : kSizes[below(kSizes.size())];
    }

    Array allocate() {
        const std::size_t size = someSize();
        return {static_cast<std::uint8_t*>(heap::allocateZeroed(size)), std::vector<std::uint8_t>(size)};
    }

    Array& owned() { return arrays_[borrowedCount_ + below(kArrays - borrowedCount_)]; }

    std::pair<Array&, Array&> twoArrays() {
        const std::size_t first = below(kArrays);
        return {arrays_[first], arrays_[(first + 1 + below(kArrays - 1)) % kArrays]};
    }

    std::size_t someCount(std::size_t limit) { return below(2) == 0 ? limit : 1 + below(limit); }

    Slice sliceOf(Array& array, std::size_t count) {
        const std::size_t offset = below(array.size() - count + 1);
        return {array.real + offset, &array.oracle[offset]};
    }

    /// A refused launch runs on the CPU, as it would in a program.
    bool ranOnDevice(const LaunchResult& result) {
        launchesDone_ += result.outcome == LaunchOutcome::Done ? 1 : 0;
        return result.outcome == LaunchOutcome::Done;
    }

    void replace() {
        Array& array = owned();
        heap::release(array.real);
        array = allocate();
    }

    /// A temporary that each step allocates anew, and that a kernel, the host or both fill.
    void renew() {
        Array& array = owned();
        for (std::size_t step = 1 + below(4); step > 0; --step) {
            heap::release(array.real);
            array.oracle.resize(140'000 + 70'000 * below(2));
            array.real = static_cast<std::uint8_t*>(heap::allocate(array.size()));
            const auto first = static_cast<std::uint8_t>(random_());
            std::iota(array.oracle.begin(), array.oracle.end(), first);
            const std::size_t byKernel = someCount(array.size());
            const bool hostFirst = below(2) == 0;
            const auto fillOnHost = [&](std::size_t from, std::size_t to) {
                std::copy(array.oracle.data() + from, array.oracle.data() + to, array.real + from);
            };
            fillOnHost(byKernel, hostFirst ? array.size() : byKernel);
            fillOnHost(0, ranOnDevice(fill(array.real, byKernel, first)) ? 0 : byKernel);
            fillOnHost(byKernel, hostFirst ? byKernel : array.size());
        }
    }

    void resize() {
        Array& array = owned();
        const std::size_t oldSize = array.size();
        array.oracle.resize(someSize());
        array.real = static_cast<std::uint8_t*>(heap::reallocate(array.real, array.size()));
        if (array.size() > oldSize)
            std::fill(array.real + oldSize, array.real + array.size(), 0);
    }

    void hostRead() {
        Array& array = arrays_[below(kArrays)];
        const std::size_t count = below(2) == 0 ? 1 : someCount(array.size());
        const Slice slice = sliceOf(array, count);
        EXPECT_TRUE(std::equal(slice.real, slice.real + count, slice.oracle));
    }

    void hostWrite() {
        Array& array = arrays_[below(kArrays)];
        const std::size_t count = below(2) == 0 ? 1 : someCount(array.size());
        const Slice slice = sliceOf(array, count);
        const auto value = static_cast<std::uint8_t>(random_());
        std::fill_n(slice.real, count, value);
        std::fill_n(slice.oracle, count, value);
    }

    void loadOne() {
        const Slice slice = sliceOf(arrays_[below(kArrays)], 1);
        EXPECT_EQ(load(addressOf(slice.real), 1), static_cast<std::int8_t>(*slice.oracle));
    }

    void copyFile() {
        const auto [source, target] = twoArrays();
        const std::size_t count = someCount(std::min(source.size(), target.size()));
        const Slice from = sliceOf(source, count);
        const Slice to = sliceOf(target, count);
        SystemCallBuffers buffers;
        buffers.reads(from.real, count);
        EXPECT_EQ(pwrite(file_, from.real, count, 0), count);
        buffers.writes(to.real, count);
        EXPECT_EQ(pread(file_, to.real, count, 0), count);
        std::copy_n(from.oracle, count, to.oracle);
    }

    void mixSome() {
        const auto [source, target] = twoArrays();
        const std::size_t count = someCount(std::min(source.size(), target.size()));
        const Slice from = sliceOf(source, count);
        const Slice to = sliceOf(target, count);
        const MixOptions options{.rangesKnown = below(3) != 0, .giveUp = below(8) == 0, .rehearsal = below(12) == 0};
        for (std::size_t repeats = 1 + below(2); repeats > 0; --repeats) {
            const bool done = ranOnDevice(mix(to.real, from.real, count, options)) && !options.rehearsal;
            if (!done && below(2) == 0)
                bringHome(*mixFootprint(to.real, from.real, count));
            for (std::size_t i = 0; i < count; ++i) {
                to.oracle[i] = to.oracle[i] * 3 + from.oracle[i] + 1;
                if (!done)
                    to.real[i] = to.real[i] * 3 + from.real[i] + 1;
            }
        }
    }

    void fillSome() {
        Array& array = arrays_[below(kArrays)];
        const std::size_t count = someCount(array.size());
        const Slice slice = sliceOf(array, count);
        const auto first = static_cast<std::uint8_t>(random_());
        std::iota(slice.oracle, slice.oracle + count, first);
        if (!ranOnDevice(fill(slice.real, count, first)))
            std::iota(slice.real, slice.real + count, first);
    }

    /// The table is written only where it has changed, so that it often stays resident.
    void rows() {
        const std::size_t count = 1 + below(kArrays);
        std::size_t length = SIZE_MAX;
        for (std::size_t row = 0; row < count; ++row) {
            length = std::min(length, arrays_[row].size());
            if (table_[row] != arrays_[row].real)
                table_[row] = arrays_[row].real;
        }
        const bool done = ranOnDevice(incrementRows(table_, count, length));
        for (Array& array : std::span(arrays_).first(count)) {
            for (std::size_t i = 0; i < length; ++i) {
                ++array.oracle[i];
                if (!done)
                    ++array.real[i];
            }
        }
    }

    std::mt19937 random_;
    int file_;
    std::size_t borrowedCount_;
    std::vector<Array> arrays_;
    std::uint8_t** table_ = static_cast<std::uint8_t**>(heap::allocateZeroed(700));
    int launchesDone_ = 0;
};

TEST(Oracle, OneThread) {
    startRig();
    for (unsigned seed = 1; seed <= 5; ++seed) {
        SCOPED_TRACE(seed);
        std::array<std::uint8_t, 6000> onStack{};
        std::vector<std::uint8_t> foreign(20'000);
        Simulation(seed, {globalBytes(), onStack, foreign}).run(500);
    }
}

/// Gives each of several threads its number and its slice of one array, and waits for them.
template <class Work>
void onSlices(std::size_t threadCount, std::size_t sliceBytes, Work work) {
    const std::size_t bytes = threadCount * sliceBytes;
    const std::span shared(static_cast<std::uint8_t*>(heap::allocateZeroed(bytes)), bytes);
    std::vector<std::jthread> threads;
    threads.reserve(threadCount);
    for (std::size_t thread = 0; thread < threadCount; ++thread)
        threads.emplace_back(work, thread, shared.subspan(thread * sliceBytes, sliceBytes));
}

TEST(Oracle, ThreadsOnSlicesOfTheSameArrays) {
    startRig();
    onSlices(4, 10'001, [](std::size_t thread, std::span<std::uint8_t> slice) {
        Simulation(100 + thread, {slice, globalBytes().subspan(thread * slice.size(), slice.size())}).run(600);
    });
}

// Pages are closed while they are wired, under the feet of threads that read, write and make system calls.
TEST(Oracle, ThreadsOnAnArrayThatGetsWired) {
    if (!Wire::systemAllows())
        GTEST_SKIP() << "this Linux is too old for wires";
    startRig();
    onSlices(3, 200'001,
             [](std::size_t thread, std::span<std::uint8_t> slice) { Simulation(200 + thread, {slice}).run(1200); });
    EXPECT_GT(bytesWired, 0U);
}

} // namespace
} // namespace aira::memory::testing
