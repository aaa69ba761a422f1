#pragma once

#include "dispatch/placement/history.hpp"
#include "dispatch/tuning/tuner.hpp"
#include "power/ledger.hpp"

namespace aira::tuning {

/// Launches within a factor of four of each other.
placement::SizeClass classOf(placement::Size size);

/// In place of a number of threads.
inline constexpr int kOnDevice = 0;

using Usages = std::map<int, power::Usage>; ///< By threads.

/// What has been learned of one kernel's options, as the history keeps it.
struct Record {
    Budget budget;
    std::map<placement::SizeClass, Findings> sizes;
    Usages usages;
};

inline constexpr placement::History::Kind kRecordFile{{"aira-tuning", 1}, "tuning"};

/// The body of such a file.
std::string formatRecord(const Record& record);
tl::expected<Record, std::string> parseRecord(const std::string& body);

/// Such as "v3-O3-vec on 8 threads, spread".
std::string describe(Option option);

} // namespace aira::tuning
