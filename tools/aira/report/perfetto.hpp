#pragma once

#include "report/trace_reader.hpp"

namespace aira::report {

struct PerfettoTrace {
    std::string json;
    Damage damage;
};

/// Every event, in the Trace Event Format that Perfetto opens: a track for each device of each process.
tl::expected<PerfettoTrace, std::string> convertForPerfetto(std::istream& trace);

} // namespace aira::report
