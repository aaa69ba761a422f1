#include "terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace aira::cli {
namespace {

void emit(const std::string& text) {
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

} // namespace

bool FullScreen::possible() {
    const char* kind = std::getenv("TERM");
    return isatty(STDOUT_FILENO) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

FullScreen::FullScreen() {
    sigset_t handled;
    sigemptyset(&handled);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH})
        sigaddset(&handled, number);
    signals_ = protocol::Descriptor(signalfd(-1, &handled, SFD_CLOEXEC));
    if (signals_)
        sigprocmask(SIG_BLOCK, &handled, nullptr);
    enter();
}

FullScreen::~FullScreen() {
    leave();
}

void FullScreen::enter() {
    if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0) {
        saved_ = modes;
        modes.c_lflag &= ~(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    emit("\033[?1049h\033[?25l"); // The alternate screen, with no cursor.
}

void FullScreen::leave() {
    emit("\033[?25h\033[?1049l");
    if (saved_)
        tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
}

void FullScreen::show(const std::vector<std::string>& lines) {
    winsize window{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_row == 0 || window.ws_col == 0)
        window = {24, 80, 0, 0};
    const std::size_t rows = std::min<std::size_t>(lines.size(), window.ws_row);
    std::string text = "\033[H";
    for (std::size_t row = 0; row < rows; ++row) {
        const bool last = row + 1 == rows;
        const std::string line =
            last && rows < lines.size() ? "and " + std::to_string(lines.size() - row) + " more" : lines[row];
        text += line.substr(0, window.ws_col - 1) + (last ? "\033[J" : "\033[K\r\n");
    }
    emit(text);
}

bool FullScreen::wait(std::chrono::milliseconds time) {
    std::array<pollfd, 2> sources{{{signals_.get(), POLLIN, 0}, {saved_ ? STDIN_FILENO : -1, POLLIN, 0}}};
    if (poll(sources.data(), sources.size(), static_cast<int>(time.count())) <= 0)
        return true;
    if (sources[1].revents != 0) {
        char key = 0;
        return read(STDIN_FILENO, &key, 1) == 1 && key != 'q' && key != 'Q';
    }
    signalfd_siginfo signal{};
    if (read(signals_.get(), &signal, sizeof signal) != sizeof signal)
        return false;
    if (signal.ssi_signo == SIGTSTP) {
        leave();
        std::raise(SIGSTOP);
        enter();
    }
    return signal.ssi_signo == SIGTSTP || signal.ssi_signo == SIGWINCH;
}

} // namespace aira::cli
