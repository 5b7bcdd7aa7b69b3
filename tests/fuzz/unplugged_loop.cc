#include "unplugged_loop.h"

#include <deque>
#include <vector>

#include "base/error.h"
#include "net/client_loop.h"

namespace cellar::net {
namespace {

class UnpluggedStream final : public Stream {
 public:
  explicit UnpluggedStream(ClientLoop& loop) : loop_(loop) {}

  Task<> Connect(const Address& /*address*/) override { co_return; }

  Task<size_t> Read(std::span<char> buffer) override {
    Arrival arrival{{}, line_.get()};
    if (unread_.empty() && !line_->is_closed) co_await arrival;
    if (line_->is_closed) throw Error(Code::kUnavailable, "the connection was closed");
    const size_t bytes = unread_.copy(buffer.data(), buffer.size());
    unread_.erase(0, bytes);
    co_return bytes;
  }

  Task<> Write(std::string_view bytes) override {
    const fuzz::Answer answer = fuzz::unplugged_server(bytes);
    unread_ += answer.bytes;
    if (!unread_.empty()) line_->Wake();
    if (answer.hangs_up) loop_.At({}, [line = line_] { line->Close(); });
    co_return;
  }

  void Close() override { line_->Close(); }

  struct Line {
    void Wake() {
      if (reader.task) std::exchange(reader, {}).Resume();
    }
    void Close() {
      is_closed = true;
      Wake();
    }

    Continuation reader;
    bool is_closed = false;
  };
  [[nodiscard]] const std::shared_ptr<Line>& line() const { return line_; }

 private:
  struct Arrival : std::suspend_always {
    Line* line;
    void await_suspend(std::coroutine_handle<> task) const { line->reader = Continuation(task); }
  };

  ClientLoop& loop_;
  std::shared_ptr<Line> line_ = std::make_shared<Line>();
  std::string unread_;
};

}  // namespace

struct ClientLoop::Impl {
  std::function<void()> TakeNext() {
    auto& queue = ready.empty() ? timers : ready;
    if (queue.empty()) return nullptr;
    std::function<void()> work = std::move(queue.front());
    queue.pop_front();
    return work;
  }

  std::deque<std::function<void()>> ready;
  // In the order in which they were set, as the clock does not move with them.
  std::deque<std::function<void()>> timers;
  std::vector<std::shared_ptr<UnpluggedStream::Line>> lines;
  bool is_running = false;
};

ClientLoop::ClientLoop(const char* /*thread_name*/) : impl_(std::make_unique<Impl>()) {}

ClientLoop::~ClientLoop() = default;

// Its readers end, and so leave nothing behind.
void ClientLoop::Stop() {
  Post([this] {
    for (const std::shared_ptr<UnpluggedStream::Line>& line : impl_->lines) line->Close();
  });
}

void ClientLoop::Post(std::function<void()> work) {
  impl_->ready.push_back(std::move(work));
  if (std::exchange(impl_->is_running, true)) return;
  Executor* const caller = MakeCurrent(this);
  while (const std::function<void()> next = impl_->TakeNext()) next();
  MakeCurrent(caller);
  impl_->is_running = false;
}

void ClientLoop::At(Clock::time_point /*time*/, std::function<void()> work) {
  impl_->timers.push_back(std::move(work));
}

Task<> ClientLoop::SleepUntil(Clock::time_point time) {
  struct Timer : std::suspend_always {
    ClientLoop* loop;
    Clock::time_point time;
    void await_suspend(std::coroutine_handle<> task) const { loop->At(time, task); }
  };
  Timer timer{{}, this, time};
  co_await timer;
}

std::unique_ptr<Stream> ClientLoop::NewStream(const Credentials& /*credentials*/) {
  auto stream = std::make_unique<UnpluggedStream>(*this);
  impl_->lines.push_back(stream->line());
  return stream;
}

}  // namespace cellar::net
