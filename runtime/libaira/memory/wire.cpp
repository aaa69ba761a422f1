#include "memory/wire.hpp"

#include "memory/link.hpp"

#include <sys/mman.h>
#include <sys/utsname.h>

#include <charconv>
#include <cstring>

namespace aira::memory {
namespace {

constexpr std::size_t kMostPieces = 64;

/// The addresses that the pages leave stay mapped, so that nobody else is given them.
bool movePages(void* from, void* to, std::size_t bytes) {
    return mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != MAP_FAILED;
}

} // namespace

bool Wire::systemAllows() {
    utsname system{};
    uname(&system);
    const char* end = std::end(system.release);
    std::pair version(0, 0);
    std::from_chars(std::from_chars(std::begin(system.release), end, version.first).ptr + 1, end, version.second);
    return version >= std::pair(5, 19);
}

std::shared_ptr<const Wire> Wire::make(Device& device, Range pages) {
    auto wire = std::make_shared<Wire>(device, pages);
    std::byte* alias = wire->siding_.begin();
    if (alias == nullptr)
        return nullptr;
    std::vector<Range> moved;
    if (wire->moveAside(pages, moved) && mprotect(alias, pages.size(), PROT_READ | PROT_WRITE) == 0) {
        wire->locked_ = device.wire(alias, pages.size());
        madvise(alias, pages.size(), MADV_DOFORK); // in case the driver has advised otherwise
    }
    for (const Range part : moved)
        wire->moveBack(part);
    // A driver that touches the alias then gets wrong bytes, which `works` notices, rather than a fault.
    const bool usable = wire->locked_ && mprotect(alias, pages.size(), PROT_READ | PROT_WRITE) == 0;
    return usable ? wire : nullptr;
}

Wire::~Wire() {
    if (locked_ && !device_.unwire(siding_.begin()))
        siding_.keepForGood();
}

/// One call moves pages of one mapping only, and nothing says where those end.
bool Wire::moveAside(Range part, std::vector<Range>& moved) const {
    if (movePages(pointerTo(part.begin), aliasOf(part.begin), part.size())) {
        moved.push_back(part);
        return true;
    }
    const Address middle = roundDown(part.begin + part.size() / 2, kPageBytes);
    return errno == EFAULT && middle > part.begin && moved.size() < kMostPieces &&
           moveAside({part.begin, middle}, moved) && moveAside({middle, part.end}, moved);
}

void Wire::moveBack(Range part) const {
    if (mprotect(aliasOf(part.begin), part.size(), PROT_NONE) != 0 ||
        !movePages(aliasOf(part.begin), pointerTo(part.begin), part.size()))
        stopProgram({DeviceStatus::Code::Lost, "the system refused to move it (see vm.max_map_count)"});
}

bool Wire::works(Device& device, DeviceAddress room) {
    constexpr std::size_t kBytes = kLeastUpload;
    void* mapped = mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return false;
    auto* own = static_cast<std::byte*>(mapped);
    const auto wire = systemAllows() ? make(device, Range::clamped(addressOf(own), kBytes)) : nullptr;
    bool right = wire != nullptr && mprotect(own, kBytes, PROT_READ | PROT_WRITE) == 0;
    // What goes up whole must come back in parts of any size.
    for (std::size_t bytes = kPageBytes; right && bytes <= kBytes; bytes *= 32) {
        const auto pattern = static_cast<std::byte>(bytes / kPageBytes);
        std::fill_n(own, kBytes, pattern);
        const Transfer up{own, room, kBytes, wire->aliasOf(addressOf(own))};
        const Transfer down{own, room, bytes, up.alias};
        right = device.upload({&up, 1}).ok();
        std::fill_n(own, kBytes, std::byte{});
        right = right && mprotect(own, kBytes, PROT_NONE) == 0 && device.download({&down, 1}).ok() &&
                mprotect(own, kBytes, PROT_READ | PROT_WRITE) == 0 &&
                std::all_of(own, own + bytes, [&](std::byte value) { return value == pattern; });
    }
    munmap(mapped, kBytes);
    return right;
}

} // namespace aira::memory
