#include "command_line.hpp"

#include "files.hpp"
#include "flags/flag_set.hpp"

#include <algorithm>
#include <charconv>

namespace aira::driver {
namespace {

using Patterns = std::initializer_list<std::string_view>;

// clang-format off
/// Options of GCC and Clang whose value can be the next word.
const Patterns kTakesValue = {
    "-A", "-B", "-D", "-F", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-Tbss", "-Tdata", "-Ttext", "-U",
    "-Xassembler", "-Xclang", "-Xlinker", "-Xopenmp-target*", "-Xpreprocessor", "-aux-info", "-dumpbase",
    "-dumpbase-ext", "-dumpdir", "-e", "-idirafter", "-imacros", "-imultiarch", "-imultilib", "-include",
    "-include-pch", "-iprefix", "-iquote", "-isysroot", "-isystem", "-ivfsoverlay", "-iwithprefix",
    "-iwithprefixbefore", "-l", "-mllvm", "-o", "-resource-dir", "-rpath", "-specs", "-target", "-u", "-wrapper", "-x",
    "-z", "--config", "--define-macro", "--include", "--include-directory", "--language", "--output", "--param",
    "--serialize-diagnostics", "--specs", "--sysroot", "--undefine-macro"};

const Patterns kLinkerFlags = {
    "-L*", "-T*", "-Wl,*", "-Xlinker", "-e", "-fuse-ld=*", "-l*", "-no-pie", "-nodefaultlibs", "-nostartfiles",
    "-nostdlib", "-nostdlib++", "-pie", "-r", "-rdynamic", "-rpath", "-rtlib=*", "-s", "-shared*", "-static*", "-u",
    "-z", "--ld-path=*", "--rtlib=*", "--shared", "--static"};

const Patterns kDependencyFlags = {
    "-MD", "-MF*", "-MG", "-MJ*", "-MMD", "-MP", "-MQ*", "-MT*", "-Wp,-M*", "--write-dependencies",
    "--write-user-dependencies"};

/// With one of these, the command makes no machine code.
const Patterns kOtherStages = {
    "-###", "-E", "-M", "-MM", "-cc1*", "-dumpfullversion", "-dumpmachine", "-dumpspecs", "-dumpversion", "-emit-ast",
    "-emit-llvm", "-fsyntax-only", "-print-*", "--analyze", "--dependencies", "--help*", "--precompile",
    "--preprocess", "--print-*", "--target-help", "--user-dependencies", "--version"};

const Patterns kCxxExtensions = {".C", ".CPP", ".c++", ".cc", ".cp", ".cpp", ".cxx"};
// clang-format on

bool matches(std::string_view word, Patterns patterns) {
    return std::ranges::any_of(patterns, [&](std::string_view pattern) {
        return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern;
    });
}

/// The value of an option that has a short and a long name.
std::optional<std::string> valueOfEither(const Argument& option, std::string_view name, const std::string& longName) {
    if (auto value = option.valueOf(longName + "="))
        return value;
    return option.valueOf(option.front() == longName ? longName : name);
}

std::optional<std::string> outputOf(const Argument& option) {
    return valueOfEither(option, "-o", "--output");
}

Role roleOf(const Argument& argument) {
    const std::string& word = argument.front();
    if (word == "-" || !word.starts_with('-'))
        return Role::Input;
    if (outputOf(argument))
        return Role::Output;
    if (matches(word, {"-c", "-S", "--compile", "--assemble"}))
        return Role::StageFlag;
    if (matches(word, kDependencyFlags))
        return Role::DependencyFlag;
    return matches(word, kLinkerFlags) ? Role::LinkerFlag : Role::Flag;
}

Stage stageOf(const CommandLine& command) {
    if (command.has(kOtherStages) || command.wordsOf(Role::Input).empty())
        return Stage::Other;
    if (command.has({"-S", "--assemble"}))
        return Stage::Assembly;
    return command.has({"-c", "--compile"}) ? Stage::Object : Stage::Link;
}

/// Whether `list` is like "sm_80,sm_90".
bool isArchitectureList(std::string_view list) {
    constexpr std::string_view kPrefix = "sm_";
    while (list.starts_with(kPrefix)) {
        const size_t end = std::min(list.find_first_not_of("0123456789", kPrefix.size()), list.size());
        if (end == kPrefix.size() || end == list.size() || list[end] != ',')
            return end > kPrefix.size() && end == list.size();
        list.remove_prefix(end + 1);
    }
    return false;
}

tl::expected<void, std::string> readAiraFlag(const Argument& flag, AiraOptions& options) {
    options.given = true;
    if (flag.front() == "--aira-strict") {
        options.strict = true;
    } else if (flag.front() == "--aira-verbose") {
        options.verbose = true;
    } else if (flag.front() == "--aira-versions") {
        options.versions = "fit";
    } else if (const auto count = flag.valueOf("--aira-versions=")) {
        const char* end = count->data() + count->size();
        unsigned number = *count == "all" ? flags::kFlagSets : 0;
        if (*count != "all" &&
            (std::from_chars(count->data(), end, number).ptr != end || number == 0 || number > flags::kFlagSets))
            return tl::unexpected("--aira-versions takes a number from 1 to " + std::to_string(flags::kFlagSets) +
                                  ", or all, not '" + *count + "'");
        options.versions = std::to_string(number);
    } else if (const auto list = flag.valueOf("--aira-arch=")) {
        if (!isArchitectureList(*list))
            return tl::unexpected("--aira-arch takes a list such as sm_80,sm_90, not '" + *list + "'");
        options.architectures = *list;
    } else {
        return tl::unexpected("unknown flag '" + flag.front() +
                              "'; AIRA's flags are --aira-strict, --aira-arch=LIST, --aira-versions[=N] and "
                              "--aira-verbose");
    }
    return {};
}

} // namespace

std::optional<std::string> Argument::valueOf(std::string_view name) const {
    if (words.size() == 2)
        return front() == name ? std::optional(words[1]) : std::nullopt;
    return front().starts_with(name) ? std::optional(front().substr(name.size())) : std::nullopt;
}

bool CommandLine::has(Patterns patterns) const {
    return std::ranges::any_of(arguments,
                               [&](const Argument& argument) { return matches(argument.front(), patterns); });
}

Words CommandLine::valuesOf(std::string_view name) const {
    Words values;
    for (const Argument& argument : arguments)
        if (const auto value = argument.valueOf(name))
            values.push_back(*value);
    return values;
}

Words CommandLine::wordsOf(Role role) const {
    Words words;
    for (const Argument& argument : arguments)
        if (argument.role == role)
            words += argument.words;
    return words;
}

std::optional<std::string> CommandLine::output() const {
    std::optional<std::string> last;
    for (const Argument& argument : arguments)
        if (argument.role == Role::Output)
            last = outputOf(argument);
    return last;
}

std::string CommandLine::sourceLanguage(const Argument& input) const {
    if (!input.language.empty())
        return matches(input.language, {"c", "c++"}) ? input.language : "";
    const std::string extension = Path(input.front()).extension();
    if (extension == ".c")
        return personality == Personality::C ? "c" : "c++";
    return matches(extension, kCxxExtensions) ? "c++" : "";
}

bool CommandLine::hasSources() const {
    return std::ranges::any_of(arguments, [&](const Argument& argument) {
        return argument.role == Role::Input && !sourceLanguage(argument).empty();
    });
}

bool CommandLine::writesBesideObjects() const {
    return has({"-gsplit-dwarf*", "-fstack-usage", "-fcallgraph-info*"});
}

tl::expected<CommandLine, std::string> parseCommandLine(const Words& words, Personality personality) {
    CommandLine command;
    command.personality = personality;
    std::string language;
    bool valueIsMissing = false;
    for (auto word = words.begin(); word != words.end(); ++word) {
        Argument argument{Role::Flag, {*word}};
        if (word->starts_with("--aira-")) {
            if (const auto read = readAiraFlag(argument, command.aira); !read)
                return tl::unexpected(read.error());
            continue;
        }
        if (matches(*word, kTakesValue)) {
            valueIsMissing = word + 1 == words.end();
            if (!valueIsMissing)
                argument.words.push_back(*++word);
        }
        command.hostWords += argument.words;

        if (const auto named = valueOfEither(argument, "-x", "--language")) {
            language = *named == "none" ? "" : *named;
            continue;
        }
        if (matches(argument.front(), {"-fopenmp", "-fopenmp=*", "-fno-openmp"}))
            command.openmp = argument.front() != "-fno-openmp";
        argument.role = roleOf(argument);
        if (argument.role == Role::Input)
            argument.language = language;
        command.arguments.push_back(std::move(argument));
    }
    command.stage = valueIsMissing ? Stage::Other : stageOf(command);
    return command;
}

Words spell(const std::vector<Argument>& arguments) {
    Words words;
    std::string language;
    for (const Argument& argument : arguments) {
        if (argument.role == Role::Input && argument.language != language) {
            language = argument.language;
            words += {"-x", language.empty() ? "none" : language};
        }
        words += argument.words;
    }
    return words;
}

} // namespace aira::driver
