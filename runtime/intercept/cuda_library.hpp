#pragma once

#include <initializer_list>
#include <string>

namespace aira::intercept {

/// A library of the CUDA Toolkit. It is looked for where the loader looks, and then where the Toolkit usually is.
class CudaLibrary {
public:
    /// Tries each version in turn.
    bool load(const std::string& name, std::initializer_list<int> versions);

    /// False if it is missing.
    template <class Function>
    bool find(Function& function, const std::string& symbol) const {
        function = reinterpret_cast<Function>(find(symbol));
        return function != nullptr;
    }

private:
    [[nodiscard]] void* find(const std::string& symbol) const;

    void* handle_ = nullptr;
};

} // namespace aira::intercept
