#include "net/taking_turns.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/bytes.h"
#include "base/yield.h"

namespace cellar::net {
namespace {

// Never waits, so any wait is for a turn.
class ReadyConnection : public Connection {
 public:
  Task<> Receive() override {
    had_waited_to_read = others_have_run;
    input_.append(bytes_per_read, 'x');
    co_return;
  }
  Task<bool> AwaitRequest() override {
    input_.append(bytes_per_read, 'x');
    co_return true;
  }
  Task<> Flush(std::string_view /*head*/) override { co_return; }
  [[nodiscard]] std::string_view input() const override { return input_; }
  void Consume(size_t bytes) override { input_.erase(0, bytes); }
  Spool& output() override { return output_; }

  MOCK_METHOD(bool, takes_requests, (), (const, override));
  MOCK_METHOD(bool, IsAbandoned, (), (override));
  MOCK_METHOD(bool, can_start_tls, (), (const, override));
  MOCK_METHOD(Task<>, StartTls, (), (override));
  MOCK_METHOD(const Channel&, channel, (), (const, override));
  MOCK_METHOD(Address, local_address, (), (const, override));
  MOCK_METHOD(monitor::Client&, client, (), (const, override));
  MOCK_METHOD(const Resources&, resources, (), (const, override));

  // Whether the thread's other work runs before `step` ends.
  Task<bool> Waits(Task<> step) {
    others_have_run = false;
    Executor::Current().Post([this] { others_have_run = true; });
    co_await std::move(step);
    const bool waited = others_have_run;
    co_await Yield();
    co_return waited;
  }

  size_t bytes_per_read = 0;
  bool others_have_run = false;
  bool had_waited_to_read = false;

 private:
  std::string input_;
  ThreadPool pool_{0, "unused"};
  SpoolSpace space_{"", Budget(kMiB), Budget(0), pool_};
  Spool output_{space_};
};

class TakingTurns : public testing::Test {
 protected:
  // Which reads wait, among those of calls that each take this many after their first.
  std::vector<bool> WaitsOfReads(const std::vector<int>& calls, size_t bytes_per_read) {
    std::vector<bool> waits;
    socket_.bytes_per_read = bytes_per_read;
    LoginWatch login([] { return true; });
    RunBlocking(ServeTakingTurns(
        socket_, login, [&](Connection& connection, LoginWatch& /*login*/) { return Read(connection, calls, waits); }));
    return waits;
  }

  ReadyConnection socket_;

 private:
  Task<> Read(Connection& connection, const std::vector<int>& calls, std::vector<bool>& waits) {
    co_await Yield();
    for (const int reads : calls) {
      co_await connection.AwaitRequest();
      for (int read = 0; read < reads; ++read) {
        connection.Consume(connection.input().size());
        const bool waited = co_await socket_.Waits(connection.Receive());
        waits.push_back(waited);
      }
    }
  }
};

TEST_F(TakingTurns, SmallCallsInTwoPiecesNeverWait) {
  EXPECT_THAT(WaitsOfReads({1, 1, 1}, 100), testing::ElementsAre(false, false, false));
}

TEST_F(TakingTurns, ACallThatASmallBufferCutsUpDoesNotWait) {
  EXPECT_THAT(WaitsOfReads({14}, 2 * kKiB), testing::AllOf(testing::SizeIs(14), testing::Each(false)));
}

TEST_F(TakingTurns, ACallThatTricklesWaitsForEachFurtherPiece) {
  EXPECT_THAT(WaitsOfReads({3, 1}, 1), testing::ElementsAre(false, true, true, false));
}

TEST_F(TakingTurns, ALargeCallWaitsBetweenItsReadAndTheWorkOnIt) {
  EXPECT_THAT(WaitsOfReads({1}, 32 * kKiB), testing::ElementsAre(true));
  EXPECT_FALSE(socket_.had_waited_to_read);
}

}  // namespace
}  // namespace cellar::net
