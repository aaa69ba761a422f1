/// The data segments of the executable and libraries that have an image, divided into their globals.
#pragma once

#include "memory/area.hpp"

namespace aira::memory {

struct StaticAreas {
    std::vector<Area> areas; ///< one for each registered global, and one for each gap between them
    bool inExecutable = false;
};

/// A page is guardable where it holds nothing but registered globals of some size. On any other there may be
/// something that the loader, libc or libaira reads while it serves a fault.
StaticAreas findStaticAreas(const aira_image& image);

} // namespace aira::memory
