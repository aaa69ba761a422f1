#include "machine/kernel_file.hpp"

#include "protocol/descriptor.hpp"

#include <fcntl.h>

#include <array>

namespace aira::airad {

std::string readKernelFile(const std::string& path) {
    const protocol::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text;
    std::array<char, 4096> block;
    for (ssize_t count = 0; file && (count = read(file.get(), block.data(), block.size())) > 0;)
        text.append(block.data(), count);
    return text;
}

} // namespace aira::airad
