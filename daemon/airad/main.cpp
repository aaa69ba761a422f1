#include "config/settings.hpp"
#include "protocol/socket_path.hpp"
#include "server/server.hpp"
#include "server/socket_file.hpp"

#include <cstdio>

namespace aira::airad {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

tl::expected<void, std::string> chooseSocket(Options& options) {
    if (!options.socket.empty())
        return {};
    const auto environment = protocol::SocketEnvironment::current();
    options.socket = protocol::daemonSocket(environment);
    if (options.socket == environment.airaSocket)
        return {};
    return makeSocketFolder(options.socket, options.socket == protocol::kSystemSocket ? 0755 : 0700);
}

tl::expected<void, std::string> run(Options options) {
    auto inherited = inheritSockets();
    if (!inherited)
        return tl::make_unexpected(inherited.error());
    auto settings = loadSettings(options);
    if (!settings)
        return tl::make_unexpected(settings.error());
    if (inherited->clients)
        options.socket = inherited->path;
    else if (auto chosen = chooseSocket(options); !chosen)
        return chosen;
    return serve(options, std::move(*settings), std::move(*inherited));
}

} // namespace
} // namespace aira::airad

int main(int argc, char** argv) {
    using namespace aira::airad;
    const auto options = parseOptions(std::span(argv, argc));
    if (!options) {
        std::fprintf(stderr, "airad: %s\nTry 'airad --help'.\n", options.error().c_str());
        return kBadUsage;
    }
    if (options->help || options->version) {
        std::fputs(options->help ? usage().c_str() : "airad " AIRA_VERSION "\n", stdout);
        return 0;
    }
    if (const auto result = run(*options); !result) {
        std::fprintf(stderr, "airad: %s\n", result.error().c_str());
        return kFailure;
    }
    return 0;
}
