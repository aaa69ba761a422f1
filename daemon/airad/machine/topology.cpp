#include "machine/topology.hpp"

#include <hwloc.h>

#include <cstdlib>
#include <map>

namespace aira::airad {

std::vector<protocol::CpuMask> findDomains(const protocol::CpuMask& usable) {
    // hwloc's plug-ins only find I/O devices, and would load OpenCL, X11 and the like to do it.
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    setenv("HWLOC_HIDE_ERRORS", "2", 0); // It would print them into the log, which is JSON.
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0)
        return {};
    const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(topology, hwloc_topology_destroy);
    if (hwloc_topology_load(topology) != 0)
        return {};

    std::map<std::pair<int, unsigned>, protocol::CpuMask> byNodeAndCache;
    for (hwloc_obj_t cpu = nullptr; (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu)) != nullptr;) {
        const unsigned word = cpu->os_index / 64;
        const std::uint64_t bit = std::uint64_t{1} << cpu->os_index % 64;
        if (word >= usable.size() || (usable[word] & bit) == 0)
            continue;
        const hwloc_obj* cache = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_L3CACHE, cpu);
        byNodeAndCache[{hwloc_bitmap_first(cpu->nodeset), cache != nullptr ? cache->logical_index : 0}][word] |= bit;
    }

    std::vector<protocol::CpuMask> domains;
    domains.reserve(byNodeAndCache.size());
    for (const auto& [key, cpus] : byNodeAndCache)
        domains.push_back(cpus);
    return domains;
}

} // namespace aira::airad
