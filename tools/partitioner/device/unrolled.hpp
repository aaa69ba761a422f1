#pragma once

#include "device/variant.hpp"

namespace aira {

/// A variant whose loops of a few fixed trips are written out, so that what they load again stays in registers: a small
/// block that is solved in place, or a window that slides over a tile. Empty unless that saves many of its accesses.
std::optional<Variant> unroll(Kernel& kernel, const Variant& from);

} // namespace aira
