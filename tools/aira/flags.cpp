#include "flags.hpp"

#include <algorithm>

namespace aira::cli {

tl::expected<Flags, std::string> Flags::parse(Arguments arguments, const std::vector<std::string>& switches,
                                              const std::vector<std::string>& valued, std::size_t mostOperands) {
    Flags flags;
    bool optionsEnded = false;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string word = arguments[index];
        const std::string name = word.substr(0, word.find('='));
        if (optionsEnded || word == "-" || !word.starts_with('-')) {
            flags.operands.push_back(word);
        } else if (word == "--") {
            optionsEnded = true;
        } else if (std::ranges::count(switches, word) > 0) {
            flags.options[word].clear();
        } else if (std::ranges::count(valued, name) > 0) {
            if (name != word)
                flags.options[name] = word.substr(name.size() + 1);
            else if (++index < arguments.size())
                flags.options[name] = arguments[index];
            if (index == arguments.size() || flags.options[name].empty())
                return tl::make_unexpected(name + " needs a value");
        } else {
            return tl::make_unexpected("unknown option '" + word + "'");
        }
    }
    if (flags.operands.size() > mostOperands)
        return tl::make_unexpected("unexpected argument '" + flags.operands[mostOperands] + "'");
    return flags;
}

std::string Flags::valueOr(const std::string& name, const std::string& fallback) const {
    const auto found = options.find(name);
    return found != options.end() ? found->second : fallback;
}

} // namespace aira::cli
