/// Whatever arrives, the decoder stays in bounds, reads the same however the bytes are cut, and can write it back.
#include "protocol/messages.hpp"

#include <cstdlib>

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

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const std::vector<Message> messages = decodeAll(bytes, size);
    std::string written;
    for (const Message& message : messages)
        written += encode(message);
    if (decodeAll(bytes, 3) != messages || decodeAll(written, written.size()) != messages)
        std::abort();
    return 0;
}
