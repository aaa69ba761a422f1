#include "machine/process.hpp"

#include "machine/kernel_file.hpp"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <iterator>
#include <memory>
#include <sstream>

namespace aira::airad {
namespace {

/// Fields of /proc/PID/stat, counted from the first after the command.
enum StatField : std::size_t { State = 0, UserTicks = 11, SystemTicks = 12, Nice = 16, Threads = 17 };

std::string folderOf(pid_t pid) {
    return "/proc/" + std::to_string(pid);
}

std::vector<gid_t> supplementaryGroups(int socket) {
    socklen_t size = 0;
    getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &size); // Fails, and says how much room they need.
    std::vector<gid_t> groups(size / sizeof(gid_t));
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) != 0)
        groups.clear();
    return groups;
}

} // namespace

std::optional<Peer> peerOf(int socket) {
    ucred credentials{};
    socklen_t size = sizeof credentials;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0)
        return std::nullopt;
    Peer peer{credentials.pid, credentials.uid, supplementaryGroups(socket)};
    peer.groups.push_back(credentials.gid);
    return peer;
}

ProcessSample sampleProcess(pid_t pid) {
    ProcessSample sample;
    if (pid <= 0)
        return sample;
    // The command is in parentheses, and may itself hold any character.
    const std::string stat = readKernelFile(folderOf(pid) + "/stat");
    const std::size_t open = stat.find('(');
    const std::size_t close = stat.rfind(')');
    std::istringstream rest(close != std::string::npos ? stat.substr(close + 1) : "");
    const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
    if (fields.size() <= Threads) {
        if (kill(pid, 0) != 0 && errno == ESRCH)
            sample.state = ProcessState::Gone;
        return sample;
    }

    const auto number = [&](StatField field) { return std::strtoll(fields[field].c_str(), nullptr, 10); };
    const char state = fields[State][0];
    if (state == 'T' || state == 't')
        sample.state = ProcessState::Stopped;
    else if ((state == 'Z' || state == 'X') && number(Threads) <= 1) // With more, only main() has left.
        sample.state = ProcessState::Gone;
    sample.cpuSeconds = static_cast<double>(number(UserTicks) + number(SystemTicks)) / sysconf(_SC_CLK_TCK);
    sample.nice = static_cast<int>(number(Nice));
    sample.command = stat.substr(open + 1, close - open - 1);
    return sample;
}

tl::expected<void, std::string> renice(const Peer& peer, int nice) {
    const auto closeFolder = [](DIR* folder) { closedir(folder); };
    const std::unique_ptr<DIR, decltype(closeFolder)> threads(opendir((folderOf(peer.pid) + "/task").c_str()));
    struct stat status{};
    if (!threads || fstat(dirfd(threads.get()), &status) != 0 || status.st_uid != peer.user)
        return tl::make_unexpected("the process is not visible");
    while (const dirent* entry = readdir(threads.get())) {
        const auto thread = static_cast<id_t>(std::strtoul(entry->d_name, nullptr, 10));
        if (thread != 0 && setpriority(PRIO_PROCESS, thread, nice) != 0 && errno != ESRCH)
            return tl::make_unexpected(std::strerror(errno));
    }
    return {};
}

} // namespace aira::airad
