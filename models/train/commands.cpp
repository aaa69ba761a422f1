#include "train/commands.hpp"

#include "predictor/sealed_file.hpp"
#include "train/csv.hpp"

#include <chrono>
#include <cmath>
#include <filesystem>
#include <sstream>

namespace aira::train {

std::string progressBar(std::size_t done, std::size_t all, double secondsLeft) {
    constexpr std::size_t kWidth = 30;
    const std::size_t filled = kWidth * done / all;
    const std::string bar = '[' + std::string(filled, '#') + std::string(kWidth - filled, '-') + "] " +
                            std::to_string(100 * done / all) + '%';
    return secondsLeft > 0 ? bar + ", about " + std::to_string(std::lround(std::ceil(secondsLeft))) + " s left" : bar;
}

tl::expected<void, std::string>
runBatch(const Batch& batch, std::ostream& progress,
         const std::function<tl::expected<std::string, std::string>(const std::string& command)>& run) {
    constexpr double kSkippedSeconds = 0.01; // A command that was done already says nothing of the pace.
    const auto start = std::chrono::steady_clock::now();
    const auto spent = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
    const std::size_t all = batch.commands.size();
    std::size_t done = 0;
    std::size_t timed = 0;
    std::size_t failures = 0;
    for (const std::string& command : batch.commands) {
        const double before = spent();
        if (batch.budgetSeconds > 0 && before >= batch.budgetSeconds) {
            progress << "The time budget is spent; repeat the command to go on.\n";
            break;
        }
        const std::string head = '[' + std::to_string(done + 1) + '/' + std::to_string(all) + "] " + command + ": ";
        const double left = timed > 0 ? before / static_cast<double>(timed) * static_cast<double>(all - done) : 0;
        progress << (batch.showsBar ? progressBar(done, all, left) : head) << std::flush;
        const auto outcome = run(command);
        progress << (batch.showsBar ? "\r\x1b[K" + head : "") << (outcome ? *outcome : outcome.error()) << '\n';
        ++done;
        timed += spent() - before > kSkippedSeconds ? 1 : 0;
        failures += outcome ? 0 : 1;
    }
    if (failures > 0)
        return tl::make_unexpected(std::to_string(failures) + " of " + std::to_string(done) + " commands failed");
    return {};
}

std::string programOf(const std::string& command) {
    std::string word;
    char quote = 0;
    for (const char c : command + ' ') {
        if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
            quote = quote == 0 ? c : '\0';
        } else if (quote != 0 || (c != ' ' && c != '\t')) {
            word += c;
        } else if (word.empty() || word.find('=') < word.find('/')) {
            word.clear();
        } else {
            break;
        }
    }
    const std::string name = std::filesystem::path(word).filename();
    return name.empty() ? command : name;
}

tl::expected<std::vector<std::string>, std::string> readCommands(const std::string& path) {
    constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20;
    const auto bytes = readWholeFile(path, kMaxFileBytes);
    if (!bytes)
        return tl::make_unexpected(path + ": " + bytes.error());
    std::vector<std::string> commands;
    std::istringstream lines(decodeText(*bytes));
    for (std::string line; std::getline(lines >> std::ws, line);) {
        line.erase(line.find_last_not_of(" \t\r") + 1);
        if (!line.starts_with('#'))
            commands.push_back(line);
    }
    if (commands.empty())
        return tl::make_unexpected(path + ": it holds no command");
    return commands;
}

tl::expected<std::vector<std::string>, std::string> partOf(const std::vector<std::string>& commands,
                                                           const std::string& part) {
    std::istringstream text(part);
    int first = 0;
    int parts = 0;
    char slash = 0;
    if (!(text >> first >> slash >> parts) || !text.eof() || slash != '/' || first < 1 || first > parts)
        return tl::make_unexpected("expected K/N, with K from 1 to N, and not '" + part + "'");
    std::vector<std::string> chosen;
    for (std::size_t index = first - 1; index < commands.size(); index += parts)
        chosen.push_back(commands[index]);
    return chosen;
}

std::string quoteCommand(const std::vector<std::string>& words) {
    constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=@";
    std::string command;
    for (const std::string& word : words) {
        command += command.empty() ? "" : " ";
        if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) {
            command += word;
            continue;
        }
        command += '\'';
        for (const char c : word)
            command += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
        command += '\'';
    }
    return command;
}

} // namespace aira::train
