#include "commands.hpp"
#include "plug_ins.hpp"

#include <cctype>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

namespace aira::cli {

/// Reads the text that AIRA_VARIANT leaves in a file, so that nothing of the user's has to be run.
int listVariants(Arguments arguments) {
    constexpr std::string_view kMark = "(#)aira variant ";
    std::vector<std::filesystem::path> files(arguments.begin(), arguments.end());
    if (files.empty())
        files = installedPlugIns("back-ends");
    std::set<std::string> rows;
    for (const std::filesystem::path& path : files) {
        std::ifstream file(path, std::ios::binary);
        if (std::error_code ignored; !file || !std::filesystem::is_regular_file(path, ignored)) {
            complain("variants: cannot read '" + path.string() +
                     "': " + (file ? "it is not a file" : std::strerror(errno)));
            return kFailure;
        }
        for (std::string text; std::getline(file, text, '\0');) {
            const std::size_t mark = text.find(kMark);
            if (mark == std::string::npos || mark == 0 || text[mark - 1] != '@')
                continue;
            std::string component;
            std::string name;
            std::string device;
            std::istringstream(text.substr(mark + kMark.size())) >> component >> name >> device;
            std::string row = component.append("\t").append(name).append("\t");
            for (const char letter : device.substr(device.starts_with("AIRA_") ? 5 : 0))
                row += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
            rows.insert(row + "\t" + path.filename().string());
        }
    }
    std::puts("component\tvariant\tdevice\tfile");
    for (const std::string& row : rows)
        std::puts(row.c_str());
    return 0;
}

} // namespace aira::cli
