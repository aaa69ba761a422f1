/// A trace, added up.
#pragma once

#include "dispatch/launch_cause.hpp"
#include "report/trace_reader.hpp"

#include <array>
#include <vector>

namespace aira::report {

/// A row of the timeline.
enum class Lane : std::uint8_t { Cpu, Gpu, Emu, ToDevice, ToHost };
inline constexpr std::array kLaneNames{"CPU", "GPU", "Emulated", "To device", "To host"};

/// One lane, or two for a launch that was split.
std::vector<Lane> lanesOf(const Event& event);

/// Launches of one kernel that ran in one place for one reason, apart from that reason's figures.
struct Placement {
    std::string device;
    std::string reason;                      ///< The latest.
    LaunchCause cause = LaunchCause::Choice; ///< That too for a device, and for a cause of a later release.
    std::uint64_t launches = 0;
    double seconds = 0;
};

struct Kernel {
    std::string name;
    std::uint64_t launches = 0;
    double seconds = 0;
    double transferSeconds = 0;
    double bytesToDevice = 0; ///< Moved for its launches, wherever those ran.
    double bytesToHost = 0;
    std::vector<Placement> placements; ///< Longest first.
};

/// Host code whose accesses brought data home.
struct HostAccess {
    std::string module; ///< Empty if the trace does not say.
    std::uint64_t offset = 0;
    std::string place; ///< For the user to read.
    std::string after; ///< The kernel that ran on a device last before the first of these accesses.
    std::uint64_t copies = 0;
    double bytes = 0;
    double seconds = 0;
};

struct Span {
    double start = 0; ///< Since the first event.
    double seconds = 0;
    std::uint32_t kernel = 0; ///< An index into Summary::kernels; meaningless for a copy.
    Lane lane = Lane::Cpu;
};

struct Summary {
    std::vector<Kernel> kernels;          ///< Longest first.
    std::vector<HostAccess> hostAccesses; ///< Longest first.
    std::vector<Span> spans;              ///< Earliest first.
    std::size_t processes = 0;
    std::uint64_t launches = 0;
    double seconds = 0;        ///< From the first event to the end of the last.
    double outsideSeconds = 0; ///< With no launch or copy under way.
    double evictionSeconds = 0;
    double bytesToDevice = 0;
    double bytesToHost = 0;
    Damage damage;
};

tl::expected<Summary, std::string> summarise(std::istream& trace);

} // namespace aira::report
