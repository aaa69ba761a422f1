#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace aira {

/// A folder under the system's temporary one, removed with its contents.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    [[nodiscard]] std::string path(llvm::StringRef name) const;

private:
    std::string folder_;
};

/// The words of `command`, which is the path of a program or a command line.
std::vector<std::string> commandWords(const std::string& command);

/// Runs a program, found through PATH, and returns what it printed. If it fails, the error holds its messages.
llvm::Expected<std::string> runProgram(const std::vector<std::string>& words);

/// `path`, which if it is relative starts at `folder`, itself relative to the current one.
std::string absolutePath(const std::string& path, const std::string& folder = "");

llvm::Expected<std::string> readFile(const std::string& path);

/// Writes all of `text` or nothing.
llvm::Error writeFile(const std::string& path, llvm::StringRef text);

} // namespace aira
