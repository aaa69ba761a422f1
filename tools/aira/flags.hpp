#pragma once

#include "commands.hpp"

#include <tl/expected.hpp>

#include <map>
#include <vector>

namespace aira::cli {

/// A subcommand's options and operands, in any order. `--` ends the options.
struct Flags {
    std::map<std::string, std::string> options; ///< A switch has an empty value.
    std::vector<std::string> operands;

    /// The options in `valued` are written `NAME VALUE` or `NAME=VALUE`.
    static tl::expected<Flags, std::string> parse(Arguments arguments, const std::vector<std::string>& switches,
                                                  const std::vector<std::string>& valued, std::size_t mostOperands);

    [[nodiscard]] std::string valueOr(const std::string& name, const std::string& fallback) const;
};

} // namespace aira::cli
