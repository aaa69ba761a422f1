/// Stands in for functions of a library that comes before libaira in the loader's search.
///
/// Exporting the same names would have no effect there, and would make every program seem to have that library. So the
/// callers' tables of imported addresses are rewritten instead.
#pragma once

#include <functional>
#include <string_view>

namespace aira::memory {

/// Asks `standInFor` about every function that a loaded object imports, and where the answer is not null, makes the
/// object call that. Objects that are loaded later are not affected. False if a table could not be written.
/// `onlyIn` limits it to the object that holds that address.
bool redirectImports(const std::function<void*(std::string_view name)>& standInFor, const void* onlyIn = nullptr);

/// A position-dependent executable that takes a function's address has a stub for it, but does not define it.
bool isLinkageStub(void* function);

} // namespace aira::memory
