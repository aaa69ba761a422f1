#include "device/heir.hpp"

#include "device/short_slices.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace aira {
namespace {

/// Has the heir keep the driver's files and close all others but the first three. False if there are none to keep.
bool bequeath(posix_spawn_file_actions_t& actions) {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc/self/fd"), closedir);
    bool any = false;
    while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
        const auto descriptor = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
        std::array<char, 32> target{};
        if (descriptor <= STDERR_FILENO || readlinkat(dirfd(folder.get()), entry->d_name, target.data(), 31) < 0)
            continue;
        const bool kept = std::string_view(target.data()).starts_with("/dev/nvidia");
        if ((kept ? posix_spawn_file_actions_adddup2(&actions, descriptor, descriptor)
                  : posix_spawn_file_actions_addclose(&actions, descriptor)) != 0)
            return false;
        any = any || kept;
    }
    return any;
}

} // namespace

void leaveDriverToHeir() {
    std::array<int, 2> ends{};
    posix_spawn_file_actions_t actions;
    if (pipe2(ends.data(), O_CLOEXEC) != 0 || posix_spawn_file_actions_init(&actions) != 0)
        return;
    if (posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_addchdir_np(&actions, "/") == 0 && bequeath(actions)) {
        std::array name{'c', 'a', 't', '\0'};
        const std::array<char*, 2> words{name.data(), nullptr};
        const ShortSlices prompt;
        pid_t heir = 0;
        posix_spawn(&heir, "/bin/cat", &actions, nullptr, words.data(), &words[1]);
    }
    posix_spawn_file_actions_destroy(&actions);
}

} // namespace aira
