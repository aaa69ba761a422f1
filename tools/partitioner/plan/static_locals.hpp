#pragma once

#include "kernel/source_text.hpp"
#include "plan/site.hpp"

namespace aira {

/// The large static arrays inside functions. They have no symbol that the image could name, so the host source lists
/// them itself; otherwise their pages could not be resident.
std::vector<StaticLocal> findStaticLocals(const ParsedSource& parsed, const SourceText& text);

} // namespace aira
