#include "config/options.hpp"

#include "config/config.hpp"
#include "policies/registry.hpp"

#include <getopt.h>

#include <array>
#include <charconv>

namespace aira::airad {
namespace {

using Error = tl::unexpected<std::string>;

constexpr std::array<option, 10> kOptions{{
    {"socket", required_argument, nullptr, 's'},
    {"policy", required_argument, nullptr, 'p'},
    {"model", required_argument, nullptr, 'm'},
    {"config", required_argument, nullptr, 'c'},
    {"cores", required_argument, nullptr, 'n'},
    {"power-budget", required_argument, nullptr, 'w'},
    {"metrics", required_argument, nullptr, 'M'},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'v'},
    {},
}};

bool readCount(std::string_view text, int most, int& count) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    return error == std::errc() && end == text.end() && count >= 1 && count <= most;
}

} // namespace

tl::expected<Options, std::string> parseOptions(std::span<char*> arguments) {
    Options options;
    const auto count = static_cast<int>(arguments.size());
    for (int current = optind, code = 0;
         (code = getopt_long(count, arguments.data(), "+:h", kOptions.data(), nullptr)) != -1; current = optind) {
        const std::string flag = arguments[current];
        if (code == ':' || (optarg != nullptr && *optarg == '\0'))
            return Error(flag + " needs a value");
        switch (code) {
        case 's':
            options.socket = optarg;
            break;
        case 'p':
            options.policy = optarg;
            break;
        case 'm':
            options.model = optarg;
            break;
        case 'c':
            options.config = optarg;
            break;
        case 'M':
            options.metrics = optarg;
            break;
        case 'n':
            if (!readCount(optarg, kMostCores, options.cores))
                return Error("--cores must be a whole number from 1 to " + std::to_string(kMostCores) + ", not '" +
                             optarg + "'");
            break;
        case 'w':
            if (!readCount(optarg, kMostWatts, options.powerBudget))
                return Error("--power-budget must be a whole number of watts from 1 to " + std::to_string(kMostWatts) +
                             ", not '" + optarg + "'");
            break;
        case 'h':
            options.help = true;
            break;
        case 'v':
            options.version = true;
            break;
        default:
            return Error("unknown option '" + flag + "'");
        }
    }
    if (optind < count)
        return Error(std::string("unexpected argument '") + arguments[optind] + "'");
    return options;
}

std::string usage() {
    std::string policies;
    for (const std::string& name : builtInPolicyNames())
        policies += name + ", ";
    return "Usage: airad [OPTION]...\n"
           "Shares this machine's cores and GPUs between AIRA programs. Runs in the foreground.\n\n"
           "  --socket PATH  where to listen (default: AIRA_SOCKET, else the system's for root, else the user's)\n"
           "  --policy NAME  " +
           policies +
           "\n"
           "                 or the path of a shared library (default: auto)\n"
           "  --model FILE   a model from aira-train (default: the pretrained one)\n"
           "  --config FILE  a JSON configuration, read again on SIGHUP; options override it\n"
           "  --cores N      the cores to share (default: those of the affinity mask and cgroup quota)\n"
           "  --power-budget WATTS\n"
           "                 narrow all grants until the processors and GPUs draw this on average (default: none)\n"
           "  --metrics ADDRESS\n"
           "                 serve Prometheus metrics at PORT on loopback, or at IP:PORT (default: none)\n"
           "  --help, --version\n\n"
           "Examples:\n"
           "  airad &                                     a daemon for your own programs\n"
           "  airad --policy share+select --cores 8       a published policy, on part of the machine\n"
           "  airad --config airad.json --metrics 9477    then: curl localhost:9477/metrics\n";
}

} // namespace aira::airad
