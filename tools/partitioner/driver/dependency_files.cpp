#include "dependency_files.hpp"

#include "compile_step.hpp"

#include <algorithm>

namespace aira::driver {
namespace {

/// `-M` only preprocesses, but unlike `-MD` it does not work out the file's name and its target from `-o`.
Words dependencyOnlyFlags(const CommandLine& command, const Path& output) {
    Words flags;
    for (const Argument& argument : command.arguments) {
        if (argument.front() == "-MD" || argument.front() == "-MMD")
            flags.emplace_back(argument.front() == "-MD" ? "-M" : "-MM");
        else if (argument.role == Role::DependencyFlag)
            flags += argument.words;
    }
    if (!command.has({"-MF*"}))
        flags += {"-MF", Path(output).replace_extension(".d")};
    if (!command.has({"-MT*", "-MQ*"}) && command.output())
        flags += {"-MQ", output};
    return flags;
}

} // namespace

bool writeDependencyFiles(const CommandLine& command, Toolchain& toolchain) {
    if (command.wordsOf(Role::DependencyFlag).empty())
        return true;

    // Rarer forms have rules of their own, which the host compiler knows best; but that way it parses the source too.
    Words arguments = command.hostWords + Words{"-fsyntax-only"};
    if (command.stage != Stage::Link && command.has({"-MD", "-MMD"}) && !command.has({"-Wp,-M*", "-MJ*"}) &&
        command.wordsOf(Role::Input).size() == 1) {
        const Argument& input = *std::ranges::find(command.arguments, Role::Input, &Argument::role);
        arguments =
            command.wordsOf(Role::Flag) + dependencyOnlyFlags(command, compiledName(command, input)) + spell({input});
    }
    return toolchain.host(arguments + Words{"-w"}, Output::Captured).succeeded();
}

} // namespace aira::driver
