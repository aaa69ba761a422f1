#pragma once

#include "kernel/parser.hpp"
#include "plan/obstacle.hpp"

/// Code that both GCC and Clang accept, and read differently. None of this applies where the host compiler is Clang.
namespace aira {

/// Names something that makes the whole file unfit for a device, such as a type's byte order; empty if there is none.
std::string findDialect(const ParsedSource& parsed);

/// The expressions that a kernel must not reach, in the user's functions for which `parsed` has generated IR.
std::vector<Obstacle> findUnportable(const ParsedSource& parsed, const HostCompiler& host);

} // namespace aira
