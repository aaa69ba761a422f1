#pragma once

#include "partition.hpp"

#include <map>

namespace aira {

/// The shape that aira-partition and aira-features share: `[OPTION...] FILE... [-- FLAGS]`.
class CommandLine {
public:
    struct Option {
        std::string name;
        std::string value; ///< A word for its value, such as "DIR"; empty if it takes none.
        std::string help;
    };

    struct Tool {
        std::string name;
        std::string usage;
        std::vector<Option> options; ///< Besides -p, --host-compiler, --help and --version.
    };

    /// Runs `body` on the command line, and turns any error into a message and an exit status.
    static int run(Tool tool, llvm::ArrayRef<const char*> words,
                   llvm::function_ref<llvm::Expected<int>(const CommandLine&)> body);

    [[nodiscard]] bool has(const std::string& option) const { return values_.contains(option); }
    [[nodiscard]] std::string value(const std::string& option) const { return has(option) ? values_.at(option) : ""; }
    [[nodiscard]] const std::vector<std::string>& inputs() const { return inputs_; }

    /// The files named, with their flags; with -p, as its compilation database compiles them.
    [[nodiscard]] llvm::Expected<std::vector<SourceFile>> sourceFiles() const;

private:
    llvm::Error parse(const Tool& tool, llvm::ArrayRef<const char*> words);

    std::map<std::string, std::string> values_;
    std::vector<std::string> inputs_;
    std::vector<std::string> flags_;
};

/// Partitions each file, or passes it through if only the host compiler can read it.
llvm::Expected<std::vector<Partition>> partitionAll(llvm::ArrayRef<SourceFile> files, const PartitionOptions& options);

std::vector<Unit> unitsOf(llvm::ArrayRef<Partition> partitions);

/// An absolute path for the folder that -o names, since a compilation database changes the current one.
std::string outputFolder(const CommandLine& line);

/// Writes files, by their names within `folder`, which is made if need be.
llvm::Error writeFiles(const std::string& folder, const std::map<std::string, std::string>& files);

/// `name`, with a number before its extension if `taken` has it already.
std::string freshName(const std::string& name, const std::map<std::string, std::string>& taken);

} // namespace aira
