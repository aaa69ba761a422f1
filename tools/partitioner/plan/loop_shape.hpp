#pragma once

#include "flags/shape.hpp"
#include "kernel/syntax_index.hpp"

namespace aira {

/// The traits of a loop nest that its syntax shows. They only guide a prediction, so a wrong one costs only speed.
flags::Shape shapeOf(const SyntaxIndex& index, const clang::Stmt* loop);

} // namespace aira
