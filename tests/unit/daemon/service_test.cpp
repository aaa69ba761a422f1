#include "config/config.hpp"
#include "service/admission.hpp"

#include <gtest/gtest.h>

namespace aira::airad {
namespace {

TEST(Config, ReadsEveryKeyThroughAByteOrderMarkCrlfAndComments) {
    const Config config = parseConfig("\xef\xbb\xbf{\"version\": 1, // a comment\r\n"
                                      "\"policy\": \"./my policy.so\", \"cores\": 3, \"model\": \"/m.model\",\r\n"
                                      "\"high_priority_users\": [\"root\", 77], \"high_priority_groups\": [5],\r\n"
                                      "\"max_clients_per_user\": 9, \"log_clients\": true}",
                                      "/etc/a b/airad.json")
                              .value();
    EXPECT_EQ(config.policy, "/etc/a b/./my policy.so");
    EXPECT_EQ(config.model, "/m.model");
    EXPECT_EQ(config.cores, 3);
    EXPECT_EQ(config.maxClientsPerUser, 9);
    EXPECT_TRUE(config.logClients);
    EXPECT_TRUE(config.allowsHighPriority({1, 0, {}}));
    EXPECT_TRUE(config.allowsHighPriority({1, 77, {}}));
    EXPECT_TRUE(config.allowsHighPriority({1, 78, {4, 5}}));
    EXPECT_FALSE(config.allowsHighPriority({1, 78, {77}}));
}

TEST(Config, AMistakeNamesItsLineAndKey) {
    std::string objects = "{\"cores\": [";
    while (objects.size() < 1'000'000)
        objects += "{},";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"{\n\"cores\": 2,\n\"polcy\": \"share\"}", "c:3: \"polcy\": unknown key"},
        {"{\n\"cores\"\n: \"many\"}", "c:2: \"cores\": must be a whole number"},
        {"{\"cores\": 0}", "c:1: \"cores\": must be"},
        {"{\"cores\": 4294967297}", "c:1: \"cores\": must be"},
        {"{\"cores\": 1e999}", "c:1: after \"cores\": number overflow"},
        {"{\"cores\": 1,\n\"cores\": 2}", "c:2: \"cores\": is given twice"},
        {"{\"policy\": 3}", "c:1: \"policy\": must be a string"},
        {"{\"version\": 2}", "c:1: \"version\": this airad reads only"},
        {"{\"high_priority_users\": [-1]}", "c:1: \"high_priority_users\": must be an array"},
        {"{\"high_priority_groups\": [\"no such\"]}", "c:1: \"high_priority_groups\": this machine does not know"},
        {"{\n\"policy\": share\n}", "c:2: after \"policy\": syntax error"},
        {"{\"cores\": 1} x", "c:1: after \"cores\": syntax error"},
        {R"({"high_priority_users": ["root\u0000x"]})", "c:1: \"high_priority_users\": must be an array"},
        {std::string("{}\n\0x", 5), "c:2: it holds a zero byte"},
        {objects + "{}]}", "c:1: more than the limit of 100 objects"},
        {"[]", "c:1: the configuration must be a JSON object"},
        {"", "c:1: syntax error"},
        {"{\"cores\": " + std::string(100000, '[') + std::string(100000, ']') + "}", "c:1: \"cores\": must be"},
    };
    for (const auto& [text, message] : cases) {
        const auto config = parseConfig(text, "c");
        ASSERT_FALSE(config) << message;
        EXPECT_EQ(config.error().substr(0, message.size()), message);
    }
}

TEST(Admission, AUserWithManyIdleConnectionsDisplacesOnlyTheirOwn) {
    Admission admission(16); // Four guests and twelve clients.
    EXPECT_FALSE(admission.addGuest(1, 100));
    for (ConnectionId id = 2; id < 50; ++id)
        EXPECT_EQ(admission.addGuest(id, 200), id < 5 ? std::nullopt : std::optional(id - 3));
    EXPECT_EQ(admission.addGuest(50, 100), 47U);
}

TEST(Admission, AFullDaemonEvensOutBetweenUsers) {
    Admission admission(16);
    ConnectionId id = 0;
    const auto admittedOf20 = [&](std::uint32_t user, std::size_t limit) {
        int admitted = 0;
        for (int attempt = 0; attempt < 20; ++attempt) {
            admission.addGuest(++id, user);
            admitted += admission.promote(id, user, limit).admitted ? 1 : 0;
        }
        return admitted;
    };
    EXPECT_EQ(admittedOf20(100, 99), 12);
    EXPECT_EQ(admittedOf20(200, 99), 6);
    EXPECT_EQ(admittedOf20(100, 99), 0);
    EXPECT_EQ(admittedOf20(300, 2), 2);
    admission.remove(1, 100);
    EXPECT_EQ(admittedOf20(100, 99), 1);
}

} // namespace
} // namespace aira::airad
