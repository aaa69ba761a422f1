#pragma once

#include "plan/site.hpp"

/// The arithmetic of a worksharing loop, as C that the host and the device source share.
namespace aira {

/// Declarations of the lower bound, step and trip count of each loop, and of the chunk size. `done` names the
/// number of the outermost loop's trips that are to be left out.
std::vector<std::string> declareBounds(const Site& site, const std::string& done = "");

/// The counter of one loop in the iteration that `index`, an expression of type long, numbers from 0.
std::string counterAt(const Site& site, size_t level, const std::string& index);

/// An expression for the address of a variable, whatever its class overloads.
std::string addressOf(const std::string& variable, bool cxx);

} // namespace aira
