#pragma once

#include "words.hpp"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace aira::driver {

/// Which of the two commands this is. As with `c++`, `aira-c++` reads `.c` files as C++.
enum class Personality { C, Cxx };

/// The last stage that the command runs.
enum class Stage {
    Link,
    Object,   ///< -c
    Assembly, ///< -S
    Other     ///< -E, -M, --version and the like: nothing that AIRA would change
};

enum class Role {
    Input,
    Output,         ///< -o
    StageFlag,      ///< -c, -S
    DependencyFlag, ///< -MD, -MF and their kin
    LinkerFlag,     ///< means nothing to a compilation, where Clang would warn of it
    Flag            ///< any other, known to us or not
};

/// An input, or an option with its value.
struct Argument {
    Role role;
    Words words;
    std::string language = {}; ///< For an input, what the `-x` before it said; empty to go by its extension.

    const std::string& front() const { return words.front(); }

    /// The value, joined or separate, if this is the option `name`.
    std::optional<std::string> valueOf(std::string_view name) const;
};

/// The flags that start with `--aira-`.
struct AiraOptions {
    bool given = false;
    bool strict = false;
    bool verbose = false;
    std::string versions; ///< As aira-partition's --emit-versions takes it; empty for none.
    std::string architectures;
};

/// A GCC-style command, understood as far as is needed to split it into compilations and a link.
struct CommandLine {
    Personality personality = Personality::C;
    Stage stage = Stage::Link;
    bool openmp = false;
    std::vector<Argument> arguments; ///< In order, without `-x` and AIRA's own flags.
    Words hostWords;                 ///< Everything but AIRA's own flags, as it was given.
    AiraOptions aira;

    /// Whether an option is one of `patterns`, in which a final `*` stands for any ending.
    bool has(std::initializer_list<std::string_view> patterns) const;

    /// The values of every `name` option.
    Words valuesOf(std::string_view name) const;

    /// The words of the arguments that play `role`.
    Words wordsOf(Role role) const;

    std::optional<std::string> output() const;

    /// "c" or "c++" if the host compiler would read `input` as a source in that language; else empty.
    std::string sourceLanguage(const Argument& input) const;

    bool hasSources() const;

    /// Whether the host compiler makes further files, named after each object.
    bool writesBesideObjects() const;
};

/// Fails only on a bad `--aira-` flag. Every other mistake is left for the host compiler to report.
tl::expected<CommandLine, std::string> parseCommandLine(const Words& words, Personality personality);

/// Spells arguments out again, with `-x` wherever the inputs' language changes.
Words spell(const std::vector<Argument>& arguments);

} // namespace aira::driver
