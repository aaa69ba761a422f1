/// The daemon's event loop: one thread, and nothing that blocks.
///
/// A connection has one message served at a time, and then goes to the back of the loop's queue, so a flood slows the
/// others no more than any one busy peer does. It is not read again until its reply has gone out, so a peer that never
/// reads holds one reply's worth of memory and stalls only itself.
#include "server/server.hpp"

#include "protocol/channel.hpp"
#include "server/metrics_server.hpp"
#include "server/socket_file.hpp"
#include "service/service.hpp"

#include <sys/resource.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

namespace aira::airad {
namespace {

namespace asio = boost::asio;
using Local = asio::local::stream_protocol;
using ErrorCode = boost::system::error_code;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kGuestLifetime = 10s;
constexpr auto kAcceptRetry = 10ms;

/// For the loop itself, the GPU driver, a new lease, and files of /proc.
constexpr rlim_t kReservedDescriptors = 24;

Time now() {
    return Clock::now().time_since_epoch();
}

/// Raises the soft limit, which is often just 1,024, as far as it goes.
std::size_t claimDescriptors(bool withMetrics) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (const rlimit raised{limit.rlim_max, limit.rlim_max}; setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    const rlim_t reserved = kReservedDescriptors + (withMetrics ? MetricsServer::kMostScrapes + 2 : 0);
    return limit.rlim_cur - std::min(limit.rlim_cur, reserved);
}

struct Connection {
    explicit Connection(Local::socket accepted) : socket(std::move(accepted)), deadline(socket.get_executor()) {}

    ConnectionId id = 0;
    Local::socket socket;
    asio::steady_timer deadline; ///< For a guest.
    protocol::Decoder decoder{protocol::kMaxRequestBytes};
    std::array<char, 512> input{};
    std::string output;
};

using ConnectionPtr = std::shared_ptr<Connection>;

class Server {
public:
    Server(const Options& options, Settings settings, bool withMetrics)
        : options_(options), service_(std::move(settings), claimDescriptors(withMetrics)) {}

    tl::expected<void, std::string> run(InheritedSockets sockets) {
        if (!sockets.clients) {
            auto file = SocketFile::listen(options_.socket);
            if (!file)
                return tl::make_unexpected(file.error());
            sockets.clients = file_.emplace(std::move(*file)).duplicate();
        }
        acceptor_.assign(Local(), sockets.clients.release());
        if (auto served = serveMetrics(std::move(sockets.metrics)); !served)
            return served;
        service_.logSettings("listening", options_.socket);
        awaitSignal();
        accept();
        notifyReady();
        if (const auto interval = watchdogInterval())
            feedWatchdog(*interval);
        loop_.run();
        notifyStopping();
        log(Severity::Info, "stopped");
        return {};
    }

private:
    tl::expected<void, std::string> serveMetrics(protocol::Descriptor socket) {
        if (!socket && !options_.metrics.empty()) {
            auto listening = listenForMetrics(options_.metrics);
            if (!listening)
                return tl::make_unexpected(listening.error());
            socket = std::move(listening->socket);
            log(Severity::Info, "metrics", {{"address", listening->address}});
        }
        if (socket)
            metrics_.emplace(loop_, std::move(socket), [this] {
                std::string text = service_.metrics(now());
                settle();
                return text;
            });
        return {};
    }

    /// On the loop, so that it stops when the loop does.
    void feedWatchdog(std::chrono::microseconds interval) {
        notifyAlive();
        watchdog_.expires_after(interval);
        watchdog_.async_wait([this, interval](const ErrorCode&) { feedWatchdog(interval); });
    }

    void awaitSignal() {
        signals_.async_wait([this](const ErrorCode& error, int signal) {
            if (error || signal != SIGHUP) {
                loop_.stop();
                return;
            }
            notifyReloading();
            reload();
            notifyReady();
            awaitSignal();
        });
    }

    void reload() {
        if (auto settings = loadSettings(options_)) {
            service_.reconfigure(std::move(*settings), now());
            service_.logSettings("reloaded", options_.socket);
        } else {
            log(Severity::Error, "reload_failed", {{"message", settings.error()}, {"effect", "the old settings stay"}});
        }
    }

    void accept() {
        acceptor_.async_accept([this](const ErrorCode& error, Local::socket socket) {
            if (!error) {
                open(std::move(socket));
                accept();
                return;
            }
            // The connection stays in the backlog, so trying again at once would spin.
            service_.makeRoom(now());
            settle();
            acceptRetry_.expires_after(kAcceptRetry);
            acceptRetry_.async_wait([this](const ErrorCode&) { accept(); });
        });
    }

    void open(Local::socket socket) {
        auto peer = peerOf(socket.native_handle());
        if (!peer)
            return;
        const auto connection = std::make_shared<Connection>(std::move(socket));
        connection->id = service_.open(std::move(*peer), now());
        connections_[connection->id] = connection;
        connection->deadline.expires_after(kGuestLifetime);
        connection->deadline.async_wait([this, connection](const ErrorCode& cancelled) {
            if (!cancelled && connection->socket.is_open() && !service_.isClient(connection->id))
                close(*connection);
        });
        settle();
        serveNext(connection);
    }

    void serveNext(const ConnectionPtr& connection) {
        const auto message = connection->decoder.next();
        if (!message) {
            const std::string refusal = protocol::encode(protocol::Refusal{message.error()});
            protocol::sendWithAttachment(connection->socket.native_handle(), refusal, -1);
            close(*connection);
        } else if (!*message) {
            read(connection);
        } else {
            Service::Reply reply = service_.handle(connection->id, **message, now());
            if (service_.isClient(connection->id))
                connection->deadline.cancel();
            settle();
            send(connection, std::move(reply));
        }
    }

    /// Carries on after an operation, unless that failed or the connection was closed meanwhile.
    void resume(const ConnectionPtr& connection, const ErrorCode& error) {
        if (error)
            close(*connection);
        else if (connection->socket.is_open())
            serveNext(connection);
    }

    void read(const ConnectionPtr& connection) {
        connection->socket.async_read_some(asio::buffer(connection->input),
                                           [this, connection](const ErrorCode& error, std::size_t count) {
                                               connection->decoder.feed({connection->input.data(), count});
                                               resume(connection, error);
                                           });
    }

    void send(const ConnectionPtr& connection, Service::Reply reply) {
        if (!reply.message) {
            asio::post(loop_, [this, connection] { resume(connection, {}); });
            return;
        }
        connection->output = protocol::encode(std::move(*reply.message));
        if (reply.attachment) {
            const ssize_t sent = protocol::sendWithAttachment(connection->socket.native_handle(), connection->output,
                                                              reply.attachment.get());
            if (sent <= 0) {
                close(*connection);
                return;
            }
            connection->output.erase(0, sent);
        }
        asio::async_write(connection->socket, asio::buffer(connection->output),
                          [this, connection](const ErrorCode& error, std::size_t) { resume(connection, error); });
    }

    void close(const Connection& connection) {
        service_.close(connection.id, now());
        hangUp(connection.id);
        settle();
    }

    void hangUp(ConnectionId id) {
        if (const auto entry = connections_.extract(id)) {
            entry.mapped()->deadline.cancel();
            entry.mapped()->socket.close();
        }
    }

    /// Follows every call that changes the service.
    void settle() {
        for (const ConnectionId id : service_.takeDropped())
            hangUp(id);
        const auto due = service_.nextTick();
        if (!due || (tickAt_ && *tickAt_ <= *due))
            return;
        tickAt_ = due;
        tick_.expires_at(Clock::time_point(*due));
        tick_.async_wait([this](const ErrorCode& cancelled) {
            if (cancelled)
                return;
            tickAt_.reset();
            service_.tick(now());
            settle();
        });
    }

    const Options& options_;
    asio::io_context loop_{1};
    asio::signal_set signals_{loop_, SIGINT, SIGTERM, SIGHUP};
    Service service_;
    Local::acceptor acceptor_{loop_};
    asio::steady_timer acceptRetry_{loop_};
    asio::steady_timer tick_{loop_};
    std::optional<Time> tickAt_;
    asio::steady_timer watchdog_{loop_};
    std::optional<MetricsServer> metrics_;
    std::map<ConnectionId, ConnectionPtr> connections_;
    std::optional<SocketFile> file_; ///< Unless the socket is inherited.
};

} // namespace

tl::expected<void, std::string> serve(const Options& options, Settings settings, InheritedSockets inherited) {
    std::signal(SIGPIPE, SIG_IGN); // Whoever reads the log may go away.
    try {
        const bool withMetrics = inherited.metrics || !options.metrics.empty();
        return Server(options, std::move(settings), withMetrics).run(std::move(inherited));
    } catch (const boost::system::system_error& error) {
        return tl::make_unexpected(error.what());
    }
}

} // namespace aira::airad
