#include "kernel/process.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <filesystem>
#include <tuple>

namespace aira {

TemporaryFolder::TemporaryFolder() {
    llvm::SmallString<128> folder;
    // On failure the name is of a folder that does not exist, so the first write reports the cause.
    std::ignore = llvm::sys::fs::createUniqueDirectory("aira", folder);
    folder_ = folder.str();
}

TemporaryFolder::~TemporaryFolder() {
    std::ignore = llvm::sys::fs::remove_directories(folder_);
}

std::string TemporaryFolder::path(llvm::StringRef name) const {
    return folder_ + "/" + name.str();
}

std::vector<std::string> commandWords(const std::string& command) {
    if (llvm::sys::fs::can_execute(command))
        return {command};
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(command, saver, words);
    return words.empty() ? std::vector{command} : std::vector<std::string>(words.begin(), words.end());
}

llvm::Expected<std::string> runProgram(const std::vector<std::string>& words) {
    const auto program = llvm::sys::findProgramByName(words.front());
    if (!program)
        return llvm::createStringError("cannot find the program '" + words.front() + "'");
    const TemporaryFolder folder;
    const std::string output = folder.path("out");
    const std::string messages = folder.path("err");
    const std::vector<llvm::StringRef> arguments(words.begin(), words.end());
    const std::array<std::optional<llvm::StringRef>, 3> redirects{"", output, messages};
    std::string failure;
    if (llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt, redirects, 0, 0, &failure) == 0)
        return readFile(output);
    if (auto text = llvm::expectedToOptional(readFile(messages)))
        failure += llvm::StringRef(*text).rtrim();
    return llvm::createStringError(failure.empty() ? words.front() + " failed" : failure);
}

std::string absolutePath(const std::string& path, const std::string& folder) {
    std::error_code unused; // only a current folder that is gone; whatever opens the path will say so
    return (std::filesystem::current_path(unused) / folder / path).lexically_normal();
}

llvm::Expected<std::string> readFile(const std::string& path) {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer)
        return llvm::createStringError("cannot read '" + path + "': " + buffer.getError().message());
    return (*buffer)->getBuffer().str();
}

llvm::Error writeFile(const std::string& path, llvm::StringRef text) {
    return llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
        out << text;
        return llvm::Error::success();
    });
}

} // namespace aira
