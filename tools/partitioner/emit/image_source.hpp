#pragma once

#include "device/kernel_image.hpp"

namespace aira {

/// `image` as a C file that registers it with libaira. It compiles as C or C++, under any flags.
std::string emitImageSource(const Image& image);

} // namespace aira
