#pragma once

#include "kernel/parser.hpp"

#include <llvm/ADT/StringMap.h>

namespace aira {

/// For each `aira_instance<Tag>` in a device source, by its symbol: what the host compiler's `typeid(Tag).name()` is.
///
/// Both compilers follow the Itanium ABI, which leaves them free to name a lambda that no other file can see. Such
/// lambdas are renumbered here as GCC numbers them, so this must run after code generation. An instance whose name
/// cannot be foretold gets one that matches nothing.
llvm::StringMap<std::string> nameInstances(const ParsedSource& parsed, const HostCompiler& host);

} // namespace aira
