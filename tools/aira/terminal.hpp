#pragma once

#include "protocol/descriptor.hpp"

#include <termios.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace aira::cli {

/// Takes over the terminal, and gives it back as it was: at the end, on a signal, and while suspended.
class FullScreen {
public:
    /// Whether standard output is a terminal that understands cursor movement.
    static bool possible();

    FullScreen();
    FullScreen(const FullScreen&) = delete;
    FullScreen& operator=(const FullScreen&) = delete;
    ~FullScreen();

    /// Cuts lines of ASCII to the window's width, and says how many did not fit its height.
    static void show(const std::vector<std::string>& lines);

    /// Returns early when the window needs drawing again, and false when the user wants to leave.
    bool wait(std::chrono::milliseconds time);

private:
    void enter();
    void leave();

    protocol::Descriptor signals_;
    std::optional<termios> saved_; ///< None if there is no keyboard.
};

} // namespace aira::cli
