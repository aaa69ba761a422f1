#include "ask_daemon.hpp"
#include "commands.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

namespace aira::cli {
namespace {

// As a shell has them.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

constexpr std::chrono::milliseconds kPatience{500};

/// Registers this process, which the command is about to become. That tells the user now whether the daemon agrees,
/// and gives the nice value to serial phases and to children too.
void requestHighPriority() {
    const auto welcome = ask<protocol::Welcome>(protocol::Hello{.highPriority = true}, kPatience);
    if (!welcome)
        complain("warning: high priority needs airad, but " + welcome.error());
    else if (!welcome->notice.empty())
        complain("warning: " + welcome->notice);
}

} // namespace

int run(Arguments arguments) {
    const auto take = [&] { return std::string(std::exchange(arguments, arguments.subspan(1)).front()); };
    std::optional<std::string> priority;
    while (!arguments.empty() && arguments.front()[0] == '-') {
        const std::string option = take();
        if (option == "--")
            break;
        if (option == "--priority")
            priority = arguments.empty() ? "" : take();
        else if (option.starts_with("--priority="))
            priority = option.substr(option.find('=') + 1);
        else
            return badUsage("run: unknown option '" + option + "'");
    }
    if (priority && priority != "high" && priority != "normal")
        return badUsage("run: --priority must be high or normal, not '" + *priority + "'");
    if (arguments.empty())
        return badUsage("run: no command is given");

    if (priority)
        setenv("AIRA_PRIORITY", priority->c_str(), 1);
    if (priority == "high")
        requestHighPriority();
    execvp(arguments.front(), arguments.data());
    const int error = errno;
    complain(std::string("cannot run '") + arguments.front() + "': " + std::strerror(error));
    return error == ENOENT ? kNotFound : kCannotExecute;
}

} // namespace aira::cli
