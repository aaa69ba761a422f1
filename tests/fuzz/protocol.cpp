/// Whatever arrives, the decoder stays in bounds, reads the same however the bytes are cut, and can write it back.
#include "fuzz.hpp"
#include "protocol/messages.hpp"

namespace {

using namespace aira::protocol;

std::vector<Message> decodeAll(std::string_view bytes, std::size_t pieceSize) {
    Decoder decoder(kMaxRequestBytes);
    std::vector<Message> messages;
    for (std::size_t offset = 0; offset < bytes.size(); offset += pieceSize) {
        decoder.feed(bytes.substr(offset, pieceSize));
        for (auto message = decoder.next(); !message || *message; message = decoder.next()) {
            if (!message)
                return messages;
            messages.push_back(**message);
        }
    }
    return messages;
}

} // namespace

void fuzz(std::string_view bytes) {
    const std::vector<Message> messages = decodeAll(bytes, bytes.size());
    std::string written;
    for (const Message& message : messages)
        written += encode(message);
    REQUIRE(decodeAll(bytes, 3) == messages);
    REQUIRE(decodeAll(written, written.size()) == messages);
}
