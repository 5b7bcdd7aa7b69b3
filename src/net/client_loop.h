#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "base/executor.h"
#include "net/credentials.h"

namespace cellar::net {

// A connection that this server opens. Only its loop's thread may use it. Failures are thrown as kUnavailable.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual Task<> Connect(const Address& address) = 0;
  // At least one byte.
  virtual Task<size_t> Read(std::span<char> buffer) = 0;
  virtual Task<> Write(std::string_view bytes) = 0;
  // Fails whatever is in progress.
  virtual void Close() = 0;
};

// A thread for a client of other servers, with its timers and connections.
class ClientLoop final : public Executor {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ClientLoop(const char* thread_name);
  ~ClientLoop() override;

  // Ends the thread, and abandons what was waiting on it.
  void Stop();
  void Post(std::function<void()> work) override;

  // These are for the loop's own thread.
  void At(Clock::time_point time, std::function<void()> work);
  Task<> SleepUntil(Clock::time_point time);
  Task<> Sleep(Clock::duration duration) { return SleepUntil(Clock::now() + duration); }
  // It speaks TLS if the credentials say so, and Connect() then reads their files anew, which may throw
  // kInvalidArgument.
  std::unique_ptr<Stream> NewStream(const Credentials& credentials = {});

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace cellar::net
