#include "kernel/host_compiler.hpp"

#include "kernel/process.hpp"

#include <llvm/ADT/StringExtras.h>

namespace aira {

llvm::Expected<HostCompiler> probeHostCompiler(const std::string& command, llvm::ArrayRef<std::string> flags) {
    std::vector<std::string> words = commandWords(command);
    for (const llvm::StringRef flag : flags)
        if ((flag.starts_with("-m") && flag != "-mllvm") || flag.starts_with("-O") || flag.starts_with("-fsanitize=") ||
            flag.ends_with("fast-math") || flag.starts_with("-fopenmp="))
            words.push_back(flag.str());
    words.insert(words.end(), {"-fopenmp", "-E", "-dD", "-include", "omp.h", "-x", "c", "/dev/null"});
    auto output = runProgram(words);
    if (!output)
        return output.takeError();

    HostCompiler host;
    for (llvm::StringRef line : llvm::split(*output, '\n')) {
        if (line.consume_front("#define ")) {
            const auto [name, value] = line.split(' ');
            host.macros[name.str()] = value;
        } else if (line.starts_with("# ")) {
            const llvm::StringRef file = line.split('"').second.rsplit('"').first;
            if (file.ends_with("/omp.h")) {
                host.ompHeader = file;
                break;
            }
        }
    }
    return host;
}

} // namespace aira
