#include "net/taking_turns.h"

#include <deque>

#include "base/bytes.h"
#include "base/yield.h"

namespace cellar::net {
namespace {

using Clock = std::chrono::steady_clock;

// Short, since a call that starts here may do many times as much work when it comes back from the pool.
constexpr std::chrono::microseconds kLineTime(200);
constexpr size_t kTurnBytes = 32 * kKiB;
// Less than the smallest buffer holds, so the server's own limit on a read does not pass for a slow client.
constexpr size_t kScrapBytes = kKiB;
// Enough for a call whose end arrives apart.
constexpr size_t kScrapsOutOfLine = 1;

// One for each network thread.
class Line {
 public:
  void Join(std::coroutine_handle<> task) {
    waiting_.push_back(task);
    if (!is_moving_) Move();
  }

 private:
  Detached Move() {
    is_moving_ = true;
    while (!waiting_.empty()) {
      co_await Yield();
      for (const auto end = Clock::now() + kLineTime; !waiting_.empty() && Clock::now() < end;) {
        const std::coroutine_handle<> task = waiting_.front();
        waiting_.pop_front();
        task.resume();
      }
    }
    is_moving_ = false;
  }

  std::deque<std::coroutine_handle<>> waiting_;
  bool is_moving_ = false;
};

struct Turn : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> task) {
    thread_local Line line;
    line.Join(task);
  }
};

Task<> AfterTurn(Task<> next) {
  co_await Turn();
  co_await std::move(next);
}

class TurnTaker final : public Connection {
 public:
  explicit TurnTaker(Connection& inner) : inner_(inner) {}

  void Consume(size_t bytes) override {
    moved_bytes_ += bytes;
    inner_.Consume(bytes);
  }
  // The turn follows the read, so that the work on what has arrived counts towards the line's time.
  Task<> Receive() override {
    const bool is_due = IsTurnDue();
    const size_t bytes_before = inner_.input().size();
    co_await inner_.Receive();
    const bool is_scrap = inner_.input().size() - bytes_before < kScrapBytes;
    if (is_scrap) ++scraps_;
    if (is_due || (is_scrap && scraps_ > kScrapsOutOfLine)) co_await Turn();
  }
  Task<> Flush(std::string_view head) override {
    return IsTurnDue() ? AfterTurn(inner_.Flush(head)) : inner_.Flush(head);
  }
  Task<bool> AwaitRequest() override {
    moved_bytes_ = scraps_ = 0;
    return inner_.AwaitRequest();
  }

  [[nodiscard]] std::string_view input() const override { return inner_.input(); }
  [[nodiscard]] bool takes_requests() const override { return inner_.takes_requests(); }
  Spool& output() override { return inner_.output(); }
  bool IsAbandoned() override { return inner_.IsAbandoned(); }
  [[nodiscard]] bool can_start_tls() const override { return inner_.can_start_tls(); }
  Task<> StartTls() override { return inner_.StartTls(); }
  [[nodiscard]] const Channel& channel() const override { return inner_.channel(); }
  [[nodiscard]] Address local_address() const override { return inner_.local_address(); }
  [[nodiscard]] monitor::Client& client() const override { return inner_.client(); }
  [[nodiscard]] const Resources& resources() const override { return inner_.resources(); }

 private:
  // The output that is about to be sent counts towards the next turn, so one large reply never waits.
  bool IsTurnDue() {
    const bool is_due = moved_bytes_ >= kTurnBytes;
    moved_bytes_ = (is_due ? 0 : moved_bytes_) + inner_.output().size();
    return is_due;
  }

  Connection& inner_;
  size_t moved_bytes_ = 0;
  size_t scraps_ = 0;
};

}  // namespace

Task<> AwaitTurn() { co_await Turn(); }

Task<> ServeTakingTurns(Connection& connection, LoginWatch& login, const decltype(Handler::serve)& serve) {
  TurnTaker taker(connection);
  co_await Turn();
  co_await serve(taker, login);
}

}  // namespace cellar::net
