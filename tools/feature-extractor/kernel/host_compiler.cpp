#include "kernel/host_compiler.hpp"

#include "kernel/process.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aira {
namespace {

/// Beginnings of flags that change what preprocessing prints, or make it write other files.
constexpr llvm::StringLiteral kNotForProbes =
    "-fcallgraph-info -fdebug- -fdeps -fdiagnostics -fdirectives-only -fdump -fexec-charset -ffile-prefix-map "
    "-finput-charset -fminimize-whitespace -fmodule -foffload -fopenmp-targets -fopt-info -fplugin -fpreprocessed "
    "-frewrite -fsave- -fstack-usage -fsyntax-only -ftime- -fuse-line-directives";

bool mayChangeMacros(llvm::StringRef flag) {
    const auto begins = [&](llvm::StringRef prefix) { return flag.starts_with(prefix); };
    return llvm::any_of(std::array{"-m", "-f", "-O", "-std=", "--std=", "-ansi", "-pthread"}, begins) &&
           llvm::none_of(llvm::split(kNotForProbes, ' '), begins);
}

llvm::Expected<std::string> preprocess(std::vector<std::string> words, const char* option, const std::string& text) {
    const TemporaryFolder folder;
    words.insert(words.end(), {option, folder.path("probe")});
    if (llvm::Error error = writeFile(words.back(), text))
        return error;
    return runProgram(words);
}

} // namespace

llvm::Error HostCompiler::ask(llvm::ArrayRef<std::string> questions) const {
    auto output = preprocess(preprocessor, "-P", llvm::join(questions, "\n") + "\n");
    if (!output)
        return output.takeError();
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(*output, words);
    if (words.size() != questions.size())
        return llvm::createStringError("the host compiler gives no number for " + questions.front());
    for (const auto& [question, answer] : llvm::zip(questions, words))
        (*answers)[question] = answer;
    return llvm::Error::success();
}

llvm::Expected<HostCompiler> probeHostCompiler(const std::string& command, llvm::ArrayRef<std::string> flags,
                                               bool cxx) {
    HostCompiler host;
    host.preprocessor = commandWords(command);
    for (size_t at = 0; at < flags.size(); ++at) {
        if (flags[at].starts_with("-X") || flags[at] == "-mllvm")
            ++at; // The next word is for another program.
        else if (mayChangeMacros(flags[at]))
            host.preprocessor.push_back(flags[at]);
    }
    host.preprocessor.insert(host.preprocessor.end(), {"-fopenmp", "-w", "-E", "-x", cxx ? "c++" : "c"});
    std::string probe;
    for (const char* test : kFeatureTests)
        probe += llvm::formatv("#ifdef {0}\n\"{0}\"\n#endif\n", test);
    auto output = preprocess(host.preprocessor, "-dD", probe + "#include <omp.h>\n");
    if (!output)
        return output.takeError();

    for (llvm::StringRef line : llvm::split(*output, '\n')) {
        if (line.consume_front("#define ")) {
            const auto [name, value] = line.split(' ');
            host.macros[name.str()] = value;
        } else if (line.consume_front("#undef ")) {
            host.macros.erase(line.str());
        } else if (line.starts_with("\"")) {
            host.featureTests.insert(line.trim('"').str());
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
