#include "protocol/messages.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace aira::protocol {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie in memory");

constexpr std::string_view kMagic = "AI";
constexpr std::size_t kFrameHeaderBytes = 8;
constexpr std::size_t kFieldHeaderBytes = 6;

template <typename Number>
void append(std::string& bytes, Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
Number numberAt(std::string_view bytes, std::size_t offset) {
    Number number;
    std::memcpy(&number, bytes.data() + offset, sizeof number);
    return number;
}

void write(std::string& bytes, bool value) {
    append<std::uint8_t>(bytes, value ? 1 : 0);
}
void write(std::string& bytes, std::uint64_t value) {
    append(bytes, value);
}
void write(std::string& bytes, double value) {
    append(bytes, value);
}
void write(std::string& bytes, const std::string& value) {
    bytes += value;
}
void write(std::string& bytes, const std::vector<double>& values) {
    for (const double value : values)
        append(bytes, value);
}

bool read(std::string_view bytes, bool& value) {
    value = !bytes.empty() && bytes[0] != 0;
    return bytes.size() == 1;
}
bool read(std::string_view bytes, std::uint64_t& value) {
    if (bytes.size() != sizeof value)
        return false;
    value = numberAt<std::uint64_t>(bytes, 0);
    return true;
}
bool read(std::string_view bytes, double& value) {
    if (bytes.size() != sizeof value)
        return false;
    value = numberAt<double>(bytes, 0);
    return std::isfinite(value);
}
bool read(std::string_view bytes, std::string& value) {
    value = bytes;
    return true;
}
bool read(std::string_view bytes, std::vector<double>& values) {
    values.assign(bytes.size() / sizeof(double), 0);
    for (double& value : values) {
        if (!read(bytes.substr(0, sizeof value), value))
            return false;
        bytes.remove_prefix(sizeof value);
    }
    return bytes.empty();
}

bool readFields(std::string_view payload, Message& message) {
    bool valid = true;
    while (valid && !payload.empty()) {
        if (payload.size() < kFieldHeaderBytes)
            return false;
        const auto tag = numberAt<std::uint16_t>(payload, 0);
        const auto length = numberAt<std::uint32_t>(payload, 2);
        payload.remove_prefix(kFieldHeaderBytes);
        if (length > payload.size())
            return false;
        auto readIfTagged = [&](std::uint16_t fieldTag, auto& value) {
            if (fieldTag == tag)
                valid = read(payload.substr(0, length), value);
        };
        std::visit([&](auto& body) { body.fields(readIfTagged); }, message);
        payload.remove_prefix(length);
    }
    return valid;
}

template <std::size_t Index = 0>
Message emptyMessage(std::uint8_t type) {
    if constexpr (Index < std::variant_size_v<Message>) {
        using Body = std::variant_alternative_t<Index, Message>;
        return Body::kType == type ? Message(Body{}) : emptyMessage<Index + 1>(type);
    } else {
        return Unknown{};
    }
}

} // namespace

std::string encode(Message message) {
    std::string payload;
    auto writeField = [&](std::uint16_t tag, const auto& value) {
        std::string bytes;
        write(bytes, value);
        append(payload, tag);
        append(payload, static_cast<std::uint32_t>(bytes.size()));
        payload += bytes;
    };
    std::visit([&](auto& body) { body.fields(writeField); }, message);

    std::string frame(kMagic);
    append(frame, kVersion);
    append(frame, std::visit([](const auto& body) { return body.kType; }, message));
    append(frame, static_cast<std::uint32_t>(payload.size()));
    return frame + payload;
}

void Decoder::feed(std::string_view bytes) {
    buffer_.erase(0, consumed_);
    consumed_ = 0;
    buffer_ += bytes;
}

tl::expected<std::optional<Message>, std::string> Decoder::next() {
    using Error = tl::unexpected<std::string>;
    const std::string_view rest = std::string_view(buffer_).substr(consumed_);
    if (!kMagic.starts_with(rest.substr(0, kMagic.size())))
        return Error("this is not AIRA's protocol");
    if (rest.size() < kFrameHeaderBytes)
        return std::nullopt;

    const auto version = numberAt<std::uint8_t>(rest, 2);
    if (version != kVersion)
        return Error("protocol version " + std::to_string(version) + " is not " + std::to_string(kVersion));
    const std::size_t length = numberAt<std::uint32_t>(rest, 4);
    if (kFrameHeaderBytes + length > limit_)
        return Error("a frame is longer than " + std::to_string(limit_) + " bytes");
    if (rest.size() < kFrameHeaderBytes + length)
        return std::nullopt;

    Message message = emptyMessage(numberAt<std::uint8_t>(rest, 3));
    if (!readFields(rest.substr(kFrameHeaderBytes, length), message))
        return Error("a frame has a malformed field");
    consumed_ += kFrameHeaderBytes + length;
    return message;
}

} // namespace aira::protocol
