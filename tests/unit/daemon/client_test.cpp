#include "client/cpu_order.hpp"
#include "client/pinning.hpp"
#include "client/session.hpp"
#include "client/team_sizer.hpp"
#include "temporary_folder.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <cmath>
#include <future>
#include <random>

namespace aira::client {
namespace {

using namespace std::chrono_literals;
using protocol::Descriptor;

/// A daemon that does only what a test tells it to, when it is told.
class SessionTest : public testing::Test {
protected:
    void SetUp() override { listen(); }

    void listen() {
        unlink(path_.c_str());
        listener_ = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
        const sockaddr_un address = protocol::socketAddress(path_).value();
        ASSERT_EQ(bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
        ASSERT_EQ(::listen(listener_.get(), 0), 0);
    }

    void die() {
        connection_.reset();
        listener_.reset();
    }

    void welcome(const protocol::LeaseGrant& grant) {
        connection_ = Descriptor(accept(listener_.get(), nullptr, nullptr));
        ASSERT_EQ(received(), protocol::encode(protocol::Hello{}));
        auto lease = std::move(protocol::createLease().value());
        lease_ = lease.page;
        lease_->publish(grant, 0);
        protocol::sendWithAttachment(connection_.get(), protocol::encode(protocol::Welcome{}), lease.file.get());
    }

    void registerWith(const protocol::LeaseGrant& grant) {
        ASSERT_EQ(threadsLater(), 0U);
        welcome(grant);
        ASSERT_EQ(threadsLater(), std::max(grant.threads, 1U));
    }

    void send(const protocol::Message& message) {
        protocol::sendWithAttachment(connection_.get(), protocol::encode(message), -1);
    }

    std::string received() {
        std::string bytes(4096, '\0');
        bytes.resize(std::max<ssize_t>(recv(connection_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT), 0));
        return bytes;
    }

    /// The grant a second later; 0 if there is none.
    std::uint32_t threadsLater() {
        const protocol::LeaseGrant* grant = session_.refresh(now_ += 1s);
        return grant != nullptr ? grant->threads : 0;
    }

    TemporaryFolder folder_;
    std::string path_ = folder_.path() + "/airad.sock";
    Descriptor listener_;
    Descriptor connection_;
    std::shared_ptr<protocol::LeasePage> lease_;
    Session session_{{{path_, true}}, false};
    Time now_{};
};

TEST_F(SessionTest, FollowsTheGrantWithoutAMessage) {
    registerWith({.threads = 4, .policy = {"share"}});
    EXPECT_STREQ(session_.reason(), "airad policy share");
    lease_->publish({.threads = 8}, 2);
    EXPECT_EQ(session_.refresh(now_)->threads, 8U);
    session_.reportBegin({.cpuLaunches = 5});
    EXPECT_EQ(lease_->activity.load().cpuLaunches, 5U);
    EXPECT_EQ(received(), "");
}

TEST_F(SessionTest, WakesASleepingDaemonOnce) {
    registerWith({.threads = 4});
    lease_->asleep = 1;
    for (int second = 0; second < 5; ++second)
        EXPECT_EQ(threadsLater(), 4U) << "a daemon that is not watching owes no heartbeat";
    session_.reportBegin({});
    session_.reportBegin({});
    EXPECT_EQ(received(), protocol::encode(protocol::Wake{}));
}

TEST_F(SessionTest, SurvivesADeadDaemonAndRegistersWithTheNext) {
    registerWith({.threads = 4});
    lease_->asleep = 1;
    die();
    session_.reportBegin({}); // SIGPIPE would end the test here.
    EXPECT_EQ(threadsLater(), 0U);
    listen();
    registerWith({.threads = 2});
}

TEST_F(SessionTest, IgnoresAStoppedDaemonUntilItsHeartBeatsAgain) {
    registerWith({.threads = 4});
    lease_->setGpuClosed(true);
    EXPECT_TRUE(session_.closedGpu());
    EXPECT_EQ(threadsLater(), 0U);
    EXPECT_FALSE(session_.closedGpu());
    ++lease_->heartbeat;
    EXPECT_EQ(threadsLater(), 4U);
}

TEST_F(SessionTest, WaitsForASilentDaemonOnlyOnce) {
    registerWith({.threads = 4});
    EXPECT_FALSE(session_.predict({}));
    EXPECT_NE(received(), "");
    EXPECT_FALSE(session_.predict({}));
    EXPECT_EQ(received(), "");
}

TEST_F(SessionTest, DoesNotMistakeALateAnswerForTheNext) {
    registerWith({.threads = 4});
    EXPECT_FALSE(session_.predict({}));
    ++lease_->heartbeat;
    EXPECT_EQ(threadsLater(), 4U);
    send(protocol::PredictionReply{1, 5, 5});
    send(protocol::PredictionReply{2, 3, 1});
    EXPECT_EQ(session_.predict({}).value().cpuSeconds, 3);
}

TEST_F(SessionTest, DoesNotHangOnAFullBacklog) {
    const auto first = protocol::Channel::open({{path_, true}});
    ASSERT_TRUE(first);
    EXPECT_FALSE(protocol::Channel::open({{path_, true}}));
    EXPECT_EQ(threadsLater(), 0U);
}

TEST_F(SessionTest, IsNoCancellationPoint) {
    registerWith({.threads = 4});
    bool reachedTheEnd = false;
    std::thread([&] {
        pthread_cancel(pthread_self());
        ++lease_->heartbeat;
        reachedTheEnd = threadsLater() == 4 && !session_.predict({});
    }).join();
    EXPECT_TRUE(reachedTheEnd);
}

TEST_F(SessionTest, RepairsANonsensicalGrant) {
    registerWith({.threads = 0, .cpuSlowdown = NAN, .gpuSlowdown = -2});
    EXPECT_EQ(session_.refresh(now_)->cpuSlowdown, 1);
    EXPECT_EQ(session_.refresh(now_)->gpuSlowdown, 1);
}

TEST_F(SessionTest, LeavesAloneADescriptorThatTheProgramHasReused) {
    const int number = fcntl(listener_.get(), F_DUPFD, 512); // Where the session will put its socket.
    close(number);
    registerWith({.threads = 4});
    std::array<int, 2> pair{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair.data()), 0);
    const Descriptor near(pair[0]);
    const Descriptor far(pair[1]);
    const Descriptor reused(dup2(near.get(), number));

    lease_->asleep = 1;
    session_.reportBegin({});
    EXPECT_EQ(session_.refresh(now_), nullptr);
    char byte = 0;
    EXPECT_EQ(read(far.get(), &byte, 1), -1) << "nothing was sent to the program's socket";
    EXPECT_EQ(write(number, &byte, 1), 1) << "and it is still open";
}

TEST_F(SessionTest, WaitsForItsGpuTurnButNotForADeadDaemon) {
    registerWith({.threads = 4});
    lease_->setGpuClosed(true);
    EXPECT_FALSE(awaitGpuTurn(*lease_));

    // A loaded machine can delay this thread past the other's patience, which is then right to give up.
    bool granted = false;
    for (int attempt = 0; attempt < 20 && !granted; ++attempt) {
        lease_->setGpuClosed(true);
        auto waiter = std::async(std::launch::async, [&] { return awaitGpuTurn(*lease_) && lease_->gpuClosed == 0; });
        for (int beat = 0; beat < 20; ++beat, ++lease_->heartbeat)
            waiter.wait_for(kPatience / 10);
        lease_->setGpuClosed(false);
        granted = waiter.get();
    }
    EXPECT_TRUE(granted);
}

constexpr Team kShrinkable{8, true};
constexpr Team kFixed{8, false};

bool no() {
    return false;
}

TEST(TeamSizer, FollowsTheGrantButNotEveryTwitchOfIt) {
    TeamSizer sizer(no);
    EXPECT_EQ(sizer.choose(kShrinkable, 4, false, 1s), 4);
    EXPECT_EQ(sizer.choose(kShrinkable, 6, false, 1s + 1ms), 4);
    EXPECT_EQ(sizer.choose(kShrinkable, 1, false, 1s + 2ms), 1) << "a team of one is free";
    EXPECT_EQ(sizer.choose(kShrinkable, 6, true, 1s + 3ms), 6) << "a long launch does not notice";
    EXPECT_EQ(sizer.choose(kShrinkable, 99, false, 2s), 8);
}

TEST(TeamSizer, DoesNotFlipBetweenFixedAndShrinkableRegions) {
    TeamSizer sizer(no);
    EXPECT_EQ(sizer.choose(kFixed, 4, false, 1s), 8);
    EXPECT_EQ(sizer.choose(kShrinkable, 4, false, 1s + 100ms), 8);
    EXPECT_EQ(sizer.choose(kShrinkable, 4, false, 2s), 4);
}

TEST(TeamSizer, NeverEndsThreadsThatHoldData) {
    TeamSizer sizer([] { return true; });
    EXPECT_EQ(sizer.choose(kShrinkable, 4, true, 1s), 8);
    EXPECT_EQ(sizer.choose(kShrinkable, 1, false, 2s), 1);
}

TEST(TeamSizer, NeverBreaksAPromise) {
    std::mt19937 random(1);
    TeamSizer sizer(no);
    Time now{};
    for (int launch = 0; launch < 20000; ++launch) {
        const Team team{static_cast<int>(1 + random() % 6), random() % 8 != 0};
        const int threads =
            sizer.choose(team, static_cast<int>(1 + random() % 8), random() % 8 == 0, now += random() % 60 * 1ms);
        ASSERT_TRUE(team.shrinkable ? threads >= 1 && threads <= team.threads : threads == team.threads);
    }
}

std::array<protocol::CpuMask, 2> masksOfATeam() {
    std::array<cpu_set_t, 2> sets{};
    const pid_t leader = gettid();
#pragma omp parallel num_threads(2)
    sched_getaffinity(0, sizeof(cpu_set_t), &sets[gettid() == leader ? 0 : 1]);
    return std::bit_cast<std::array<protocol::CpuMask, 2>>(sets);
}

TEST(Pinning, MovesWorkersButNotTheLeaderAndLetsThemGoAgain) {
    const auto before = masksOfATeam();
    protocol::CpuMask one{};
    const int cpu = sched_getcpu();
    one[cpu / 64] = std::uint64_t{1} << cpu % 64;
    pinWorkers(one, 2);
    EXPECT_EQ(masksOfATeam(), (std::array{before[0], one}));
    pinWorkers({}, 2);
    EXPECT_EQ(masksOfATeam(), before);
}

TEST(Pinning, PartingATeamLeavesItsMasksAlone) {
    const auto before = masksOfATeam();
    partTeam(CPU_COUNT(reinterpret_cast<const cpu_set_t*>(before.data())) + 1); // Some must share a CPU.
    EXPECT_EQ(masksOfATeam(), before);
}

TEST(Pinning, AThreadThatFindsItsCpuTakenGetsTheNextThatIsLeft) {
    const protocol::CpuMask allowed{0b1011, 0b100};
    CpuClaims claims;
    EXPECT_TRUE(claims.take(1));
    EXPECT_TRUE(claims.take(3));
    EXPECT_FALSE(claims.take(1));
    EXPECT_EQ(claims.takeNext(1, allowed), 66);
    EXPECT_EQ(claims.takeNext(1, allowed), 0);
    EXPECT_EQ(claims.takeNext(1, allowed), std::nullopt);
}

} // namespace
} // namespace aira::client
