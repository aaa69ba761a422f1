#pragma once

#include <string>

namespace aira {

/// The models of the processors, found without loading the driver. Machines that share a home folder need this.
std::string describeHardware();

/// Ends in a slash.
std::string folderOfThisLibrary();

} // namespace aira
