#pragma once

#include "protocol/descriptor.hpp"

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <tl/expected.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <string>

namespace aira::airad {

struct MetricsSocket {
    protocol::Descriptor socket;
    std::string address; ///< With the port that was chosen, if 0 was asked for.
};

/// Listens on `PORT` of the loopback interface, `IPV4:PORT` or `[IPV6]:PORT`.
tl::expected<MetricsSocket, std::string> listenForMetrics(const std::string& address);

/// Answers `GET /metrics` on the daemon's loop, with one request to a connection.
///
/// Requests are bounded in size, time and number, so that scrapers cannot take what clients need.
class MetricsServer {
public:
    static constexpr std::size_t kMostScrapes = 8;

    MetricsServer(boost::asio::io_context& loop, protocol::Descriptor listening, std::function<std::string()> metrics);

private:
    using Stream = boost::asio::generic::stream_protocol;
    struct Scrape;

    void accept();
    void answer(const std::shared_ptr<Scrape>& scrape);
    [[nodiscard]] std::string responseTo(std::string_view request) const;

    boost::asio::basic_socket_acceptor<Stream> acceptor_;
    boost::asio::steady_timer retry_;
    std::function<std::string()> metrics_;
    std::deque<std::weak_ptr<Scrape>> scrapes_; ///< Oldest first.
};

} // namespace aira::airad
