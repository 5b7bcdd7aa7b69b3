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
    co_return;
  }
  Task<bool> AwaitRequest() override { co_return true; }
  Task<> Flush(std::string_view /*head*/) override { co_return; }
  void Consume(size_t /*bytes*/) override {}
  Spool& output() override { return output_; }

  MOCK_METHOD(std::string_view, input, (), (const, override));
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

  bool others_have_run = false;
  bool had_waited_to_read = false;

 private:
  ThreadPool pool_{0, "unused"};
  SpoolSpace space_{"", Budget(kMiB), Budget(0), pool_};
  Spool output_{space_};
};

class TakingTurns : public testing::Test {
 protected:
  // Which reads wait, among those of calls that each take this many after their first.
  std::vector<bool> WaitsOfReads(const std::vector<int>& calls, size_t bytes_per_read) {
    std::vector<bool> waits;
    LoginWatch login([] { return true; });
    RunBlocking(ServeTakingTurns(socket_, login, [&](Connection& connection, LoginWatch& /*login*/) {
      return Read(connection, calls, bytes_per_read, waits);
    }));
    return waits;
  }

  ReadyConnection socket_;

 private:
  Task<> Read(Connection& connection, const std::vector<int>& calls, size_t bytes_per_read, std::vector<bool>& waits) {
    co_await Yield();
    for (const int reads : calls) {
      co_await connection.AwaitRequest();
      for (int read = 0; read < reads; ++read) {
        connection.Consume(bytes_per_read);
        const bool waited = co_await socket_.Waits(connection.Receive());
        waits.push_back(waited);
      }
    }
  }
};

TEST_F(TakingTurns, SmallCallsInTwoPiecesNeverWait) {
  EXPECT_THAT(WaitsOfReads({1, 1, 1}, kKiB), testing::ElementsAre(false, false, false));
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
