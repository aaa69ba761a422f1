#include "memory/guest.hpp"

#include "memory/manager.hpp"

namespace aira::memory {
namespace {

Ranges pagesOf(const std::vector<StagedBytes>& staged) {
    Ranges pages;
    for (const StagedBytes& bytes : staged)
        append(pages, bytes.host.outward());
    normalise(pages);
    return pages;
}

std::vector<Transfer> transfersOf(const std::vector<StagedBytes>& staged, DeviceAddress workspace) {
    std::vector<Transfer> transfers;
    transfers.reserve(staged.size());
    for (const StagedBytes& bytes : staged)
        transfers.push_back({pointerTo(bytes.host.begin), workspace + bytes.offset, bytes.host.size()});
    return transfers;
}

} // namespace

DeviceStatus runGuest(Manager& manager, const Guest& guest, const Ranges& kept, LaunchResult& result) {
    Link& link = manager.link;
    Backing::Buffer workspace;
    DeviceStatus status = manager.backing.reserve(Workspace::Staging, guest.workspaceBytes, kept, workspace);
    if (!status.ok())
        return status;
    link.device->invalidate(workspace.address, guest.workspaceBytes);

    const double start = now();
    for (const Range pages : pagesOf(guest.inputs))
        manager.residency.fetch(pages, CopyCause::Launch);
    if (!(status = link.upload(transfersOf(guest.inputs, workspace.address))).ok() ||
        !(status = link.device->wait()).ok())
        return status;
    const double sent = now();
    status = link.device->lend([&](void* stream) { return guest.run(link.mirror, workspace.address, stream); });
    result.transferSeconds += sent - start;
    result.kernelSeconds = now() - sent;
    return status;
}

void storeGuestResults(Manager& manager, const Guest& guest, LaunchResult& result) {
    const double start = now();
    for (const Range pages : pagesOf(guest.outputs))
        manager.residency.reclaim(pages, CopyCause::Launch);
    Backing::Buffer workspace; // large enough already, so this only finds it
    DeviceStatus status = manager.backing.reserve(Workspace::Staging, guest.workspaceBytes, {}, workspace);
    if (!status.ok() ||
        !(status = manager.link.download(transfersOf(guest.outputs, workspace.address), CopyCause::Launch)).ok())
        stopProgram(status);
    result.transferSeconds += now() - start;
}

} // namespace aira::memory
