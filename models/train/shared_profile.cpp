#include "train/shared_profile.hpp"

#include "predictor/sealed_file.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace aira::train {
namespace {

struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

struct LockedFile {
    std::unique_ptr<std::FILE, Closer> file;
    bool empty = true;
};

/// A writer replaces the file, so whoever waited for its lock has to start again with the new one. It is opened for
/// writing because NFS locks no other. Where the file system has no locks, a single writer must still work.
tl::expected<LockedFile, std::string> lock(const std::string& path) {
    for (;;) {
        LockedFile locked{{std::fopen(path.c_str(), "a+e"), {}}};
        if (!locked.file)
            return tl::make_unexpected(path + ": cannot write it: " + std::strerror(errno));
        flock(fileno(locked.file.get()), LOCK_EX);
        struct stat held{};
        struct stat named{};
        if (fstat(fileno(locked.file.get()), &held) == 0 && stat(path.c_str(), &named) == 0 &&
            held.st_ino == named.st_ino) {
            locked.empty = held.st_size == 0;
            return locked;
        }
    }
}

} // namespace

tl::expected<Profile, std::string> addToProfile(const std::string& path, const Profile& samples) {
    const auto locked = lock(path);
    if (!locked)
        return tl::make_unexpected(locked.error());
    auto profile = locked->empty ? Profile() : readProfiles({path});
    if (!profile || (samples.empty() && !locked->empty))
        return profile;
    profile->insert(profile->end(), samples.begin(), samples.end());
    if (const auto written = writeAtomically(path, formatProfile(*profile)); !written)
        return tl::make_unexpected(path + ": " + written.error());
    return profile;
}

} // namespace aira::train
