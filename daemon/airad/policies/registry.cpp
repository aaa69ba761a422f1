#include "policies/registry.hpp"

#include "policies/policies.hpp"

#include <dlfcn.h>

#include <array>

namespace aira::airad {
namespace {

using Error = tl::unexpected<std::string>;

template <typename Class>
std::unique_ptr<Policy> make() {
    return std::make_unique<Class>();
}

struct BuiltIn {
    const char* name;
    std::unique_ptr<Policy> (*make)();
};

constexpr std::array<BuiltIn, 8> kBuiltIns{{
    {"auto", makeAuto},
    {"static", make<Static>},
    {"share", make<Share>},
    {"select", make<Select>},
    {"share+select", make<ShareSelect>},
    {"naive", make<Naive>},
    {"priority", make<Priority>},
    {"priority+share", make<PriorityShare>},
}};

/// A library that gives a policy stays loaded, since the policy's code is in it.
tl::expected<std::unique_ptr<Policy>, std::string> loadPlugIn(const std::string& path) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr)
        return Error(std::string("cannot load the policy: ") + dlerror());
    const auto refuse = [&](const std::string& reason) {
        dlclose(library);
        return Error(path + ": " + reason);
    };
    const auto version = reinterpret_cast<int (*)()>(dlsym(library, "aira_policy_version"));
    const auto create = reinterpret_cast<Policy* (*)()>(dlsym(library, "aira_policy_create"));
    if (version == nullptr || create == nullptr)
        return refuse("it holds no policy: AIRA_POLICY is missing");
    if (version() != kPolicyInterfaceVersion)
        return refuse("it was built for version " + std::to_string(version()) + " of aira/policy.hpp, not " +
                      std::to_string(kPolicyInterfaceVersion));
    return std::unique_ptr<Policy>(create());
}

} // namespace

std::vector<std::string> builtInPolicyNames() {
    std::vector<std::string> names;
    names.reserve(kBuiltIns.size());
    for (const BuiltIn& policy : kBuiltIns)
        names.emplace_back(policy.name);
    return names;
}

tl::expected<std::unique_ptr<Policy>, std::string> makePolicy(const std::string& name) {
    if (name.find('/') != std::string::npos)
        return loadPlugIn(name);
    std::string known;
    for (const BuiltIn& policy : kBuiltIns) {
        if (name == policy.name)
            return policy.make();
        known += std::string(policy.name) + ", ";
    }
    return Error("unknown policy '" + name + "': choose " + known + "or the path of a shared library");
}

} // namespace aira::airad
