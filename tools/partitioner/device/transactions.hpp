#pragma once

#include "device/kernel.hpp"

/// Critical sections that keep a best-so-far in some form that is not a plain minimum: with ties broken by index,
/// behind pointers, or by the index alone.
///
/// Nearly every execution of such a section only looks and leaves. So it runs without the lock, against a version
/// number: it takes the lock at its first write, and starts again if the number has changed by then, or by its end.
/// Every execution sees and leaves what it would under the lock.
namespace aira {

/// Changes nothing, and returns false, unless every write in every section depends on what the sections have written.
bool lowerToTransactions(Kernel& kernel);

} // namespace aira
