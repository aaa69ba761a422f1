/// Which allocations get huge pages.
///
/// They make first touches, protection and exit several times cheaper, and that is much of a short run on a GPU. But
/// an array that is touched sparsely takes far more memory with them. So they are used only where a GPU can be, and not
/// by a program that reserves much of the machine's memory, as those do that count on touching little of it.
#pragma once

#include "memory/range.hpp"

namespace aira::memory::heap {

void allowHugePages();

/// For the untouched `pages` of a large allocation. `askedBytes` is the size of all large allocations together.
void adviseHugePages(Range pages, std::size_t askedBytes);

} // namespace aira::memory::heap
