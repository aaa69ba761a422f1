#include "protocol/lease.hpp"
#include "protocol/messages.hpp"
#include "protocol/socket_path.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cmath>
#include <random>

namespace aira::protocol {
namespace {

using namespace std::string_literals;

tl::expected<std::optional<Message>, std::string> decode(std::string_view bytes) {
    Decoder decoder(kMaxRequestBytes);
    decoder.feed(bytes);
    return decoder.next();
}

TEST(Messages, SurviveBeingCutAnywhere) {
    const std::vector<Message> sent{Hello{true},
                                    Welcome{"a\0b"s},
                                    Wake{},
                                    PredictionRequest{7, {1.5, 0, 1e300}},
                                    PredictionReply{7, 0.25, 4},
                                    StatusRequest{},
                                    StatusReply{"{}"},
                                    Refusal{"no"}};
    std::string stream;
    for (const Message& message : sent)
        stream += encode(message);
    for (unsigned seed = 0; seed < 100; ++seed) {
        std::mt19937 random(seed);
        Decoder decoder(kMaxRequestBytes);
        std::vector<Message> received;
        for (std::string_view rest = stream; !rest.empty();) {
            const std::string_view piece = rest.substr(0, random() % 40);
            rest.remove_prefix(piece.size());
            decoder.feed(piece);
            while (const auto message = decoder.next().value())
                received.push_back(*message);
        }
        ASSERT_TRUE(received == sent) << "seed " << seed;
    }
}

TEST(Messages, TheReleasedBytesNeverChange) {
    EXPECT_EQ(encode(Hello{true}), "AI\1\1\7\0\0\0\1\0\1\0\0\0\1"s);
    EXPECT_EQ(encode(Wake{}), "AI\1\3\0\0\0\0"s);
}

TEST(Messages, LaterReleasesMayAddFieldsAndTypes) {
    EXPECT_TRUE(decode("AI\1\1\17\0\0\0\77\0\2\0\0\0xy\1\0\1\0\0\0\1"s).value() == Message(Hello{true}));
    EXPECT_TRUE(decode("AI\1\1\0\0\0\0"s).value() == Message(Hello{false}));
    EXPECT_TRUE(decode("AI\1\177\0\0\0\0"s).value() == Message(Unknown{}));
}

TEST(Messages, MistakesAreNamedAsSoonAsTheyShow) {
    EXPECT_EQ(decode("G").error(), "this is not AIRA's protocol");
    EXPECT_EQ(decode("AI\2\1\0\0\0\0"s).error(), "protocol version 2 is not 1");
    EXPECT_EQ(decode("AI\1\1\377\377\377\377").error(), "a frame is longer than 4096 bytes");
    for (const std::string& frame : {"AI\1\1\3\0\0\0\1\0\1"s, "AI\1\1\7\0\0\0\1\0\11\0\0\0\1"s,
                                     "AI\1\1\6\0\0\0\1\0\0\0\0\0"s, encode(PredictionRequest{1, {NAN}})})
        EXPECT_EQ(decode(frame).error(), "a frame has a malformed field");
}

TEST(SocketPaths, AiraSocketIsTriedAloneAndOtherwiseTheSystemsComesFirst) {
    EXPECT_TRUE(clientSockets({"off", "", 5}).empty());
    const auto named = clientSockets({"my.sock", "/run/user/5", 5});
    ASSERT_EQ(named.size(), 1U);
    EXPECT_TRUE(named[0].named);
    const auto defaults = clientSockets({"", "/run/user/5", 5});
    ASSERT_EQ(defaults.size(), 2U);
    EXPECT_EQ(defaults[0].path, daemonSocket({"", "", 0}));
    EXPECT_EQ(defaults[1].path, daemonSocket({"", "/run/user/5", 5}));
    EXPECT_FALSE(defaults[0].named || defaults[1].named);
    EXPECT_NE(userSocket({"", "", 5}), userSocket({"", "", 6}));
}

TEST(SocketPaths, AreNeverCutShort) {
    EXPECT_TRUE(socketAddress(std::string(107, 'a')));
    EXPECT_FALSE(socketAddress(std::string(108, 'a')));
    EXPECT_FALSE(socketAddress(""));
}

TEST(Lease, AGrantIsReadOnceAndNeverHalfWritten) {
    const NewLease lease = std::move(createLease().value());
    const auto client = mapLease(lease.file);
    std::uint32_t seen = 0;
    EXPECT_FALSE(client->readIfNewer(seen));
    const std::uint32_t sequence = lease.page->publish({.threads = 4}, 0);
    EXPECT_EQ(client->readIfNewer(seen).value().threads, 4U);
    EXPECT_FALSE(client->readIfNewer(seen));

    lease.page->sequence = sequence + 1; // The daemon dies while it writes.
    lease.page->grant.store({.threads = 9});
    EXPECT_FALSE(client->readIfNewer(seen));
}

TEST(Lease, CannotBeResizedUnderEitherSide) {
    EXPECT_NE(ftruncate(createLease()->file.get(), 0), 0);

    const Descriptor unsealed(memfd_create("test", 0));
    ASSERT_EQ(write(unsealed.get(), &kLeaseVersion, sizeof kLeaseVersion), 4);
    ASSERT_EQ(ftruncate(unsealed.get(), sizeof(LeasePage)), 0);
    EXPECT_EQ(mapLease(unsealed), nullptr);
    EXPECT_EQ(mapLease(Descriptor()), nullptr);
}

TEST(Lease, TheReleasedLayoutNeverChanges) {
    EXPECT_EQ(offsetof(LeaseGrant, cpuSlowdown), 16U);
    EXPECT_EQ(offsetof(LeaseGrant, policy), 48U);
    EXPECT_EQ(offsetof(LeaseGrant, cpus), 80U);
    EXPECT_EQ(offsetof(Activity, device), 32U);
    EXPECT_EQ(offsetof(Activity, openedGpu), 80U);
}

} // namespace
} // namespace aira::protocol
