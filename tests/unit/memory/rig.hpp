/// Launches the kernels of kernels.c on the emulated device, with the tables that the compiler would write.
#pragma once

#include "memory/memory.hpp"

#include <atomic>

namespace aira::memory::testing {

/// Opens the device and turns protection on, once.
void startRig();

inline std::atomic<std::uint64_t> bytesUploaded = 0;
inline std::atomic<std::uint64_t> bytesDownloaded = 0;
inline std::atomic<std::uint64_t> bytesWired = 0; ///< Of both.
inline std::atomic<std::uint64_t> downloads = 0;

/// A registered global.
std::span<std::uint8_t> globalBytes();

struct MixOptions {
    bool rangesKnown = true;
    bool giveUp = false;
    bool rehearsal = false;
};

/// to[i] = to[i] * 3 + from[i] + 1
LaunchResult mix(std::uint8_t* to, const std::uint8_t* from, std::size_t count, MixOptions options = {});
FootprintPtr mixFootprint(const std::uint8_t* to, const std::uint8_t* from, std::size_t count, bool rangesKnown = true);

/// to[i] = first + i
LaunchResult fill(std::uint8_t* to, std::size_t count, std::uint8_t first);

/// ++rows[i][j]
LaunchResult incrementRows(std::uint8_t* const* rows, std::size_t count, std::size_t length);
FootprintPtr rowsFootprint(std::uint8_t* const* rows, std::size_t count, std::size_t length);

} // namespace aira::memory::testing
