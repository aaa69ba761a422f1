/// What the rest of libaira sees of devices and of the data on them.
///
/// Any thread may call any function. None is needed for correctness before the host touches data: a touch brings
/// the data home by itself. docs/memory.md explains how.
#pragma once

#include "device/device.hpp"

#include <aira/image.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace aira::memory {

// ---- Settings --------------------------------------------------------------------------------------------------

/// Names an allocation or a global for as long as it lives. Small allocations that lie together share a name.
using ObjectId = std::uintptr_t;

enum class CopyCause : std::uint8_t {
    Launch,    ///< a kernel needed the bytes, or wrote bytes that cannot stay on the device
    HostTouch, ///< serial code, a library or a system call needed them
    BringHome, ///< `bringHome` asked for them
    Eviction   ///< the device was full, or the process forked
};

struct Copy {
    bool toDevice = false;
    CopyCause cause = CopyCause::Launch;
    std::uint64_t bytes = 0;
    double seconds = 0;
    ObjectId object = 0; ///< what the host touched; only for CopyCause::HostTouch
    bool wired = false;
    std::uintptr_t instruction = 0; ///< what touched it, if that was a load or a store
};

struct Options {
    std::uint64_t deviceBytes = UINT64_MAX;    ///< cap on device memory
    std::string deviceUuid;                    ///< which GPU; empty for the first
    std::optional<std::uint64_t> wiredBytes{}; ///< cap on wired memory; by default a quarter of the machine's
    bool quickExit = false;                    ///< see device/heir.hpp

    /// Told of every copy, in order. It runs with the memory lock held, and perhaps inside a fault that interrupted
    /// the program anywhere: it must not call this interface, use stdio or touch the program's data, and a lock
    /// that it takes must never be held while doing any of those.
    void (*onCopy)(const Copy& copy) = nullptr;
    /// Told when a GPU begins to start, and when it has ended doing so.
    void (*onStarting)(bool starting) = [](bool) {};
    /// Told when launches have started as one, under the same rules as `onCopy`.
    void (*onFusion)(int launches) = [](int) {};
};

/// Call before `openDevice`.
void configure(const Options& options);

/// Gives the large allocations that follow huge pages; see heap/huge_pages.hpp.
void allowHugePages();

/// Seconds on the monotonic clock. Unlike the program's timers, it does not wait for the device.
double now();

// ---- The device ------------------------------------------------------------------------------------------------

enum class DeviceState : std::uint8_t {
    Closed,
    Opening,
    Ready,
    Absent ///< for good: there is none, it was lost, or this is the child of a fork that it did not survive
};

/// Opens the process's one device and returns Ready or Absent. Waits if it is already opening.
DeviceState openDevice(DeviceKind kind);
/// The same on a thread of its own. Does nothing unless the state is Closed.
void openDeviceInBackground(DeviceKind kind);

/// One atomic load.
DeviceState deviceState();
/// Why the state is Absent, such as "the CUDA driver is not installed".
std::string deviceProblem();
/// Meaningful once the state has been Ready.
DeviceInfo deviceInfo();
/// 0 unless this process has both loaded the driver and opened a GPU.
double secondsToOpenGpu();

/// The last thing before the process ends.
void leaveDevice();

/// What the device can hold, as far as is known yet.
std::uint64_t deviceCapacity();

/// Keeps this much of that free for couriers on the same device, until it is called with 0. False if it cannot.
bool lendDeviceMemory(std::uint64_t bytes);

/// Waits for every launch so far. One atomic load if none is under way.
void finishLaunches();

// ---- Objects ---------------------------------------------------------------------------------------------------

/// Makes an image's globals known, and obeys AIRA_IMAGE_NO_PROTECTION.
void addImage(const aira_image& image);
void removeImage(const aira_image& image);

struct Object {
    std::uintptr_t begin = 0;
    std::size_t size = 0; ///< as the program asked for it
};

/// The live allocation, anonymous mapping or registered global that holds `address`.
std::optional<Object> objectAt(std::uintptr_t address);
/// About how many allocations are small enough to be the nodes of a list or a tree.
std::size_t smallObjects();

/// The newest value of 1, 2, 4 or 8 bytes, sign-extended; nothing if they cannot be read.
std::optional<std::int64_t> load(std::uintptr_t address, std::size_t bytes);

// ---- Footprints ------------------------------------------------------------------------------------------------

/// The memory that one launch can reach. Good for that launch only; ask again for the next.
class Footprint;
using FootprintPtr = std::shared_ptr<Footprint>;

/// The program's part of this thread's stack. `floor` is `__builtin_frame_address(0)` in the function that the stub
/// called.
Object stackOfProgram(const void* floor);

/// Resolves `kernel.accesses`, given a value for each of `kernel.expressions`. Needs no device, and is never null.
///
/// Results are cached. A pointer table that is not on the device has to be compared with a saved copy each time,
/// so a kernel that stays on the CPU should not be resolved at every launch.
FootprintPtr resolve(const aira_kernel& kernel, std::span<const std::optional<std::int64_t>> values, Object stack);

struct FootprintSummary {
    std::string problem; ///< why no device can be given this memory; empty if one can
    std::uint64_t bytesRead = 0;
    std::uint64_t bytesWritten = 0;
    std::uint64_t bytes = 0;       ///< read, written or both
    std::vector<ObjectId> objects; ///< sorted. Leaves out what never stays on a device, such as the stack
};

/// Whether it has served more than one launch.
bool isReused(const Footprint& footprint);

const FootprintSummary& summary(const Footprint& footprint);

/// Whether AIRA_VARIANT_DISJOINT is met.
bool groupsAreDisjoint(Footprint& footprint);
/// The same for AIRA_VARIANT_ROWS_APART.
bool rowsAreApart(Footprint& footprint);

/// The bytes that go by comparison while both run at once, since they lie on pages that neither can have to itself.
std::uint64_t contestedBytes(const Footprint& a, const Footprint& b);

/// The device memory behind a footprint, which is mapped in whole granules. The device must be open.
std::uint64_t backedBytes(const Footprint& footprint);
/// The bytes that a courier has to compare, since they may or may not be written.
std::uint64_t comparedBytes(const Footprint& footprint);

/// What running in either place would move, as things stand.
struct Traffic {
    std::uint64_t toDevice = 0;    ///< once, before a launch on the device
    std::uint64_t toHost = 0;      ///< once, before a run on the CPU
    std::uint64_t everyLaunch = 0; ///< compared or copied at each launch on the device, since it cannot be resident
};

Traffic traffic(Footprint& footprint);

/// False if nothing is resident, so that a run on the CPU needs no preparation. One atomic load.
bool anythingResident();

/// See wiring.hpp. A launch does this by itself, unless it is a chunk with others beside it.
/// If some of `expected` has a wire then, the rest gets one too.
void wireWhatHasPaid(const Footprint* expected);
std::uint64_t wirableBytes();

/// Before a run on the CPU: fetches the footprint in bulk, which is faster than fault by fault.
void bringHome(Footprint& footprint);

// ---- Launches --------------------------------------------------------------------------------------------------

/// How a launch's threads are cut into blocks.
enum class Grid : std::uint8_t {
    Usual,
    SmallBlocks,
    OneWave ///< as many blocks as the device runs at once, which stride over the items
};

constexpr std::size_t kPartialsHeaderBytes = 64; ///< see aira_launch_header.partials

struct LaunchRequest {
    const aira_image* image = nullptr;
    const aira_kernel* kernel = nullptr;
    const aira_variant* variant = nullptr;
    std::span<std::byte> parameters; ///< `parameter_bytes`, packed; `launch` fills in the header
    std::span<std::byte> results;    ///< `result_bytes`, which receive the result block; not the program's memory.
                                     ///< With `partial_bytes` more, those receive aira_launch_header.state instead
    std::uint64_t items = 0;         ///< the value of `variant->items`
    std::uint64_t scratchBytes = 0;  ///< the value of `variant->scratch_bytes`, or 0
    std::uint64_t lanes = 0;         ///< as `variant->lanes`, or 0
    Grid grid = Grid::Usual;
    std::optional<aira_grids> grids{}; ///< if it may be fused with its neighbours; with the host's addresses
    /// For a chunk: what the rest of its loop reaches, if that may run elsewhere meanwhile.
    std::span<const Footprint* const> rivals{};
    bool streams = false; ///< it is a chunk of a loop whose data does not fit

    /// Wait for the kernel and measure it. Otherwise `launch` returns early where the program cannot tell.
    bool timed = false;
    /// Report what the kernel wrote and then undo it, so that the loop can also be run on the CPU.
    bool rehearsal = false;
};

/// Bytes that a rehearsed kernel was allowed to write.
struct RehearsedWrite {
    const aira_access* access = nullptr;
    std::uintptr_t address = 0;
    std::vector<std::byte> before;
    std::vector<std::byte> after;
    /// False where the object's bounds are unknown (the stack, say). The range can then hold unrelated bytes that
    /// the host changes, and only those that the kernel changed should be compared.
    bool withinObject = true;
};

enum class LaunchOutcome : std::uint8_t {
    Done,
    GaveUp, ///< the kernel met something that only the host can do. Its writes are undone: run it on the CPU
    Refused ///< nothing has changed: run it on the CPU
};

struct LaunchResult {
    LaunchOutcome outcome = LaunchOutcome::Refused;
    std::string reason;         ///< unless Done; a clause such as "its data does not fit in the device's memory"
    bool tooLarge = false;      ///< it was refused for want of memory
    double kernelSeconds = 0;   ///< by the device's clock, if `timed`
    double transferSeconds = 0; ///< spent loading code, mapping memory and copying, if there was any such work
    double loadingSeconds = 0;  ///< the first of those, which does not recur
    std::uint64_t bytesToDevice = 0;
    std::uint64_t bytesToHost = 0;
    std::vector<RehearsedWrite> writes;
};

/// Runs a kernel on the device. If the device is lost while it holds the only copy of some data, this and every
/// other function here stops the program with a message.
LaunchResult launch(const LaunchRequest& request, Footprint& footprint);

} // namespace aira::memory
