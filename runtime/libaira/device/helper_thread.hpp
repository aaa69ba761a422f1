#pragma once

#include <functional>
#include <thread>

namespace aira {

/// Starts a thread that never receives the program's signals, but can fault on resident pages. It is not joinable if
/// the system refused to start it.
std::thread startHelperThread(std::function<void()> work);

/// How many cores helper threads can run on.
unsigned helperCores();

} // namespace aira
