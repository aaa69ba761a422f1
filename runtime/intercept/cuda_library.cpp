#include "cuda_library.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

namespace aira::intercept {

bool CudaLibrary::load(const std::string& name, std::initializer_list<int> versions) {
    std::vector<std::string> folders{""};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const char* root = secure_getenv(variable))
            folders.push_back(std::string(root) + "/lib64/");
    }
    folders.emplace_back("/usr/local/cuda/lib64/");
    for (const std::string& folder : folders) {
        for (const int version : versions) {
            if (handle_ == nullptr)
                handle_ = dlopen((folder + name + ".so." + std::to_string(version)).c_str(), RTLD_LAZY | RTLD_LOCAL);
        }
    }
    return handle_ != nullptr;
}

void* CudaLibrary::find(const std::string& symbol) const {
    return dlsym(handle_, symbol.c_str());
}

} // namespace aira::intercept
