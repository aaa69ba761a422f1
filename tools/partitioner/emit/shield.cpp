#include "emit/shield.hpp"

#include "kernel/source_text.hpp"

namespace aira {

std::string shieldFromMacros(const std::string& text, llvm::ArrayRef<std::string> flags) {
    std::string before;
    std::string after;
    for (size_t index = 0; index < flags.size(); ++index) {
        llvm::StringRef flag = flags[index];
        if (!flag.consume_front("-D"))
            continue;
        if (flag.empty() && index + 1 < flags.size())
            flag = flags[index + 1];
        // Our own names are in lower case, and system headers must go on seeing _GNU_SOURCE and its like.
        const std::string name = leadingName(flag).str();
        if (name.empty() || name.front() == '_' || llvm::StringRef(name).upper() == name)
            continue;
        before += "#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n";
        after += "#pragma pop_macro(\"" + name + "\")\n";
    }
    return before + text + after;
}

} // namespace aira
