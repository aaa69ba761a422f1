/// What travels over airad's socket.
///
/// A program carries its copy of this code for as long as it is installed, so a released message never changes; it
/// only grows. All numbers are little-endian.
///
///     frame:  'A' 'I'  version:u8  type:u8  length:u32  field...
///     field:  tag:u16  length:u32  bytes
///
/// A reader skips fields that it does not know and keeps the default for those that are missing. A type that it does
/// not know arrives as Unknown. The version changes only if the framing itself must.
///
/// No message says who sent it: the daemon asks the kernel. None holds a path.
#pragma once

#include <tl/expected.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace aira::protocol {

inline constexpr std::uint8_t kVersion = 1;
inline constexpr std::size_t kMaxRequestBytes = 4096;
inline constexpr std::size_t kMaxReplyBytes = std::size_t{16} << 20;

/// A message of a later release.
struct Unknown {
    static constexpr std::uint8_t kType = 0;
    void fields(auto& /*field*/) {}
    bool operator==(const Unknown&) const = default;
};

/// Registers the sender as a client. The answer is Welcome or Refusal.
struct Hello {
    static constexpr std::uint8_t kType = 1;
    bool highPriority = false; ///< A wish; the configuration decides.

    void fields(auto& field) { field(1, highPriority); }
    bool operator==(const Hello&) const = default;
};

/// Comes with the descriptor of the client's lease.
struct Welcome {
    static constexpr std::uint8_t kType = 2;
    std::string notice; ///< Why high priority was not given in full; else empty.

    void fields(auto& field) { field(1, notice); }
    bool operator==(const Welcome&) const = default;
};

/// A client whose lease was marked asleep is launching again. It has no answer.
struct Wake {
    static constexpr std::uint8_t kType = 3;
    void fields(auto& /*field*/) {}
    bool operator==(const Wake&) const = default;
};

struct PredictionRequest {
    static constexpr std::uint8_t kType = 4;
    std::uint64_t serial = 0;     ///< Comes back in the reply, so that a late one is not mistaken for the next.
    std::vector<double> features; ///< In the order of kFeatureFields, which only ever grows at the end.

    void fields(auto& field) {
        field(1, serial);
        field(2, features);
    }
    bool operator==(const PredictionRequest&) const = default;
};

struct PredictionReply {
    static constexpr std::uint8_t kType = 5;
    std::uint64_t serial = 0;
    double cpuSeconds = 0;
    double gpuSeconds = 0;

    void fields(auto& field) {
        field(1, serial);
        field(2, cpuSeconds);
        field(3, gpuSeconds);
    }
    bool operator==(const PredictionReply&) const = default;
};

struct StatusRequest {
    static constexpr std::uint8_t kType = 6;
    void fields(auto& /*field*/) {}
    bool operator==(const StatusRequest&) const = default;
};

struct StatusReply {
    static constexpr std::uint8_t kType = 7;
    std::string json;

    void fields(auto& field) { field(1, json); }
    bool operator==(const StatusReply&) const = default;
};

/// The answer to any request that the daemon will not serve.
struct Refusal {
    static constexpr std::uint8_t kType = 8;
    std::string reason;

    void fields(auto& field) { field(1, reason); }
    bool operator==(const Refusal&) const = default;
};

using Message = std::variant<Unknown, Hello, Welcome, Wake, PredictionRequest, PredictionReply, StatusRequest,
                             StatusReply, Refusal>;

/// One frame.
std::string encode(Message message);

/// Cuts a stream into messages, however it arrives.
class Decoder {
public:
    /// `limit` bounds a frame, and with it the memory that a peer can make us hold.
    explicit Decoder(std::size_t limit) : limit_(limit) {}

    void feed(std::string_view bytes);

    /// The next message, or none if more bytes are needed. After an error the stream is beyond repair.
    tl::expected<std::optional<Message>, std::string> next();

private:
    std::size_t limit_;
    std::string buffer_;
    std::size_t consumed_ = 0;
};

} // namespace aira::protocol
