#pragma once

#include "device/variant.hpp"

namespace aira {

/// Turns inner loops into one more dimension of the launch, if that can be proved to give the same result.
///
/// Authors parallelise only the outer loop, which is enough for 16 cores and starves a GPU. Here thread k runs the
/// whole body but only trip k of some loops, chosen so that they hold everything that the body writes. They may
/// follow each other, or sit in loops that stay serial, as the j loops of an i-k-j matrix product do.
bool addDimension(Kernel& kernel, Variant& variant);

} // namespace aira
