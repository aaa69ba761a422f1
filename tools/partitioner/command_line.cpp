#include "command_line.hpp"

#include "kernel/process.hpp"

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <set>

namespace aira {

using namespace llvm;

namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;
constexpr int kWrongPragma = 4; // aira-cc stops on this one, and compiles plainly on any other

void printHelp(const CommandLine::Tool& tool) {
    outs() << tool.usage << "\nOptions:\n";
    for (const CommandLine::Option& option : tool.options)
        outs() << formatv("  {0,-26} {1}\n",
                          option.name + (option.name.starts_with("--") && !option.value.empty() ? "=" : " ") +
                              option.value,
                          option.help);
}

bool isCOrCxx(StringRef path) {
    return is_contained({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP"}, sys::path::extension(path));
}

} // namespace

Error CommandLine::parse(const Tool& tool, ArrayRef<const char*> words) {
    for (size_t at = 0; at < words.size(); ++at) {
        const StringRef word = words[at];
        if (word == "--") {
            flags_.assign(words.begin() + at + 1, words.end());
            break;
        }
        if (!word.starts_with("-")) {
            inputs_.push_back(word.str());
            continue;
        }
        const auto [name, value] = word.split('=');
        const auto option = find_if(tool.options, [&, name = name](const Option& known) { return known.name == name; });
        if (option == tool.options.end())
            return createStringError("unknown option '" + word + "' (compiler flags go after --)");
        const bool separate = !option->value.empty() && !word.contains('=');
        if (separate && ++at == words.size())
            return createStringError("'" + word + "' needs a value: " + option->value);
        values_[option->name] = separate ? words[at] : value;
    }
    return Error::success();
}

int CommandLine::run(Tool tool, ArrayRef<const char*> words, function_ref<Expected<int>(const CommandLine&)> body) {
    tool.options.insert(tool.options.end(),
                        {{"-p", "BUILD_DIR", "take files and flags from BUILD_DIR/compile_commands.json"},
                         {"--host-compiler", "CC", "the compiler to imitate (default: AIRA_CC or AIRA_CXX)"},
                         {"--help", "", "show this text"},
                         {"--version", "", "show the version"}});
    CommandLine line;
    if (Error error = line.parse(tool, words.drop_front())) {
        errs() << tool.name << ": error: " << toString(std::move(error)) << "\n";
        return kMisused;
    }
    if (line.has("--help") || line.has("--version")) {
        if (line.has("--help"))
            printHelp(tool);
        else
            outs() << tool.name << " " << AIRA_VERSION << "\n";
        return 0;
    }
    Expected<int> status = body(line);
    if (status)
        return *status;
    const bool pragma = status.errorIsA<PragmaError>();
    const std::string message = toString(status.takeError());
    errs() << (StringRef(message).contains("error: ") ? "" : tool.name + ": error: ") << message << "\n";
    return pragma && line.has("--emit-host") ? kWrongPragma : kFailed;
}

Expected<std::vector<SourceFile>> CommandLine::sourceFiles() const {
    std::vector<SourceFile> files;
    if (!has("-p")) {
        for (const std::string& input : inputs_)
            files.push_back({input, flags_, ""});
        if (files.empty())
            return createStringError("no input files; see --help");
        return files;
    }
    std::string problem;
    auto database = clang::tooling::CompilationDatabase::loadFromDirectory(value("-p"), problem);
    if (!database)
        return createStringError("cannot read compile_commands.json in '" + value("-p") +
                                 "': " + StringRef(problem).rtrim());
    std::vector<clang::tooling::CompileCommand> commands =
        inputs_.empty() ? database->getAllCompileCommands() : decltype(commands)();
    for (const std::string& input : inputs_) {
        const auto found = database->getCompileCommands(absolutePath(input));
        if (found.empty())
            return createStringError("'" + input + "' is not in the compilation database");
        commands.push_back(found.front());
    }
    std::set<std::string> seen;
    for (const clang::tooling::CompileCommand& command : commands) {
        if (!isCOrCxx(command.Filename) || !seen.insert(absolutePath(command.Filename, command.Directory)).second)
            continue;
        files.push_back({command.Filename,
                         {command.CommandLine.begin() + 1, command.CommandLine.end()},
                         absolutePath(command.Directory)});
        append_range(files.back().flags, flags_);
    }
    if (files.empty())
        return createStringError("the compilation database in '" + value("-p") + "' has no C or C++ files");
    return files;
}

Expected<std::vector<Partition>> partitionAll(ArrayRef<SourceFile> files, const PartitionOptions& options) {
    std::vector<Partition> partitions;
    for (const SourceFile& file : files) {
        Expected<Partition> result = partition(file, options);
        if (!result && !result.errorIsA<PragmaError>())
            result = passThrough(file, options, toString(result.takeError()));
        if (Error error = std::move(result).moveInto(partitions.emplace_back()))
            return error;
    }
    return partitions;
}

std::vector<Unit> unitsOf(ArrayRef<Partition> partitions) {
    std::vector<Unit> units;
    for (const Partition& partition : partitions)
        units.push_back(partition.unit);
    return units;
}

std::string outputFolder(const CommandLine& line) {
    return absolutePath(line.value("-o"));
}

Error writeFiles(const std::string& folder, const std::map<std::string, std::string>& files) {
    if (const std::error_code problem = sys::fs::create_directories(folder))
        return createStringError("cannot make the folder '" + folder + "': " + problem.message());
    for (const auto& [name, text] : files) {
        const std::string path = folder + "/" + name;
        std::ignore = sys::fs::create_directories(sys::path::parent_path(path)); // the write names any problem
        if (Error error = writeFile(path, text))
            return error;
    }
    return Error::success();
}

std::string freshName(const std::string& name, const std::map<std::string, std::string>& taken) {
    const StringRef extension = sys::path::extension(name);
    std::string fresh = name;
    for (int number = 2; taken.contains(fresh); ++number)
        fresh = formatv("{0}.{1}{2}", StringRef(name).drop_back(extension.size()), number, extension);
    return fresh;
}

} // namespace aira
