#pragma once

#include "dispatch/placement/timings.hpp"
#include "predictor/sealed_file.hpp"

#include <tl/expected.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace aira::placement {

/// Timings that persist between runs: a small file for each kernel, named after its code and the hardware.
///
/// A file is replaced whole, so concurrent runs and kills corrupt nothing; the last run to end has the last word.
class History {
public:
    /// `hardware` is any text that changes when the machine does.
    History(std::string folder, std::string_view hardware);

    /// Empty timings for a kernel that has none yet. A damaged file is renamed to `*.damaged`, and is the error.
    [[nodiscard]] tl::expected<KernelTimings, std::string> load(std::uint64_t codeHash) const;

    /// Creates the folder if need be.
    [[nodiscard]] tl::expected<void, std::string> save(std::uint64_t codeHash, const KernelTimings& timings) const;

    /// The same for a kernel's other files.
    struct Kind {
        FileFormat format;
        const char* suffix;
        std::size_t maxBytes = std::size_t{4} << 20;
    };
    using Status = tl::expected<void, std::string>;

    /// Says why no file could be saved in a folder, which need not exist yet. Creates nothing.
    [[nodiscard]] static Status checkWritable(const std::string& folder);

    /// `parse` is given the file's body, if there is a file.
    Status read(Kind kind, std::uint64_t key, const std::function<Status(const std::string&)>& parse) const;
    [[nodiscard]] Status write(Kind kind, std::uint64_t key, const std::string& body) const;

private:
    [[nodiscard]] std::string pathOf(Kind kind, std::uint64_t key) const;

    std::string folder_;
    std::uint64_t hardwareHash_;
};

} // namespace aira::placement
