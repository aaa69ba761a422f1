#pragma once

#include <aira/stub.h>
#include <clang/AST/Stmt.h>

namespace aira {

class DirectiveReach;

/// What the serial code in each trip of a loop does to arrays that its kernels have written, or will read. It goes by
/// names, and follows calls within the file. Only placement depends on it.
aira_touch findSerialTouches(DirectiveReach& launches, const clang::Stmt* body);

} // namespace aira
