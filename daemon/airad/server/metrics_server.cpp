#include "server/metrics_server.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include <charconv>
#include <optional>
#include <sstream>

namespace aira::airad {
namespace {

constexpr std::size_t kLargestScrapeRequest = 8192;
constexpr std::chrono::seconds kScrapeLifetime{10};
constexpr std::chrono::milliseconds kScrapeRetry{100};

std::optional<boost::asio::ip::tcp::endpoint> parseEndpoint(std::string_view text) {
    std::string_view host = "127.0.0.1";
    if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos) {
        host = text.substr(0, colon);
        text.remove_prefix(colon + 1);
        if (host.starts_with('[') && host.ends_with(']'))
            host = host.substr(1, host.size() - 2);
    }
    boost::system::error_code badHost;
    const auto address = boost::asio::ip::make_address(host, badHost);
    std::uint16_t port = 0;
    const auto [end, badPort] = std::from_chars(text.begin(), text.end(), port);
    if (badHost || badPort != std::errc() || end != text.end())
        return std::nullopt;
    return {{address, port}};
}

std::string httpResponse(const std::string& status, const std::string& body) {
    return "HTTP/1.1 " + status + "\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nAllow: GET\r\n" +
           "Content-Length: " + std::to_string(body.size()) + "\r\nConnection: close\r\n\r\n" + body;
}

} // namespace

tl::expected<MetricsSocket, std::string> listenForMetrics(const std::string& address) {
    const auto endpoint = parseEndpoint(address);
    if (!endpoint)
        return tl::make_unexpected("--metrics must be PORT, IPV4:PORT or [IPV6]:PORT, not '" + address + "'");
    try {
        boost::asio::io_context unused;
        boost::asio::ip::tcp::acceptor acceptor(unused, *endpoint);
        std::ostringstream chosen;
        chosen << acceptor.local_endpoint();
        return MetricsSocket{protocol::Descriptor(acceptor.release()), chosen.str()};
    } catch (const boost::system::system_error& error) {
        return tl::make_unexpected("cannot serve metrics on " + address + ": " + error.code().message());
    }
}

/// Lives for as long as an operation on its socket is under way.
struct MetricsServer::Scrape {
    explicit Scrape(Stream::socket accepted) : socket(std::move(accepted)), deadline(socket.get_executor()) {}

    Stream::socket socket;
    boost::asio::steady_timer deadline;
    std::string text; ///< The request, and then the response.
};

MetricsServer::MetricsServer(boost::asio::io_context& loop, protocol::Descriptor listening,
                             std::function<std::string()> metrics)
    : acceptor_(loop, Stream(AF_UNSPEC, 0), listening.release()), retry_(loop), metrics_(std::move(metrics)) {
    accept();
}

void MetricsServer::accept() {
    acceptor_.async_accept([this](const boost::system::error_code& error, Stream::socket socket) {
        if (error) {
            retry_.expires_after(kScrapeRetry);
            retry_.async_wait([this](const boost::system::error_code&) { accept(); });
            return;
        }
        std::erase_if(scrapes_, [](const auto& scrape) { return scrape.expired(); });
        if (scrapes_.size() == kMostScrapes) {
            scrapes_.front().lock()->socket.close();
            scrapes_.pop_front();
        }
        const auto scrape = std::make_shared<Scrape>(std::move(socket));
        scrapes_.push_back(scrape);
        answer(scrape);
        accept();
    });
}

void MetricsServer::answer(const std::shared_ptr<Scrape>& scrape) {
    scrape->deadline.expires_after(kScrapeLifetime);
    scrape->deadline.async_wait([weak = std::weak_ptr(scrape)](const boost::system::error_code&) {
        if (const auto overdue = weak.lock())
            overdue->socket.close();
    });
    boost::asio::async_read_until(scrape->socket, boost::asio::dynamic_buffer(scrape->text, kLargestScrapeRequest),
                                  "\r\n\r\n", [this, scrape](const boost::system::error_code& error, std::size_t) {
                                      if (error)
                                          return;
                                      scrape->text = responseTo(scrape->text);
                                      boost::asio::async_write(
                                          scrape->socket, boost::asio::buffer(scrape->text),
                                          [scrape](const boost::system::error_code&, std::size_t) {});
                                  });
}

std::string MetricsServer::responseTo(std::string_view request) const {
    if (!request.starts_with("GET "))
        return httpResponse("405 Method Not Allowed", "Only GET is served.\n");
    if (!request.starts_with("GET /metrics ") && !request.starts_with("GET /metrics?"))
        return httpResponse("404 Not Found", "The metrics are at /metrics.\n");
    return httpResponse("200 OK", metrics_());
}

} // namespace aira::airad
