#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "net/registration.h"

namespace cellar::net {

// Keeps a server registered in ZooKeeper, from a thread of its own, whatever becomes of ZooKeeper or the session.
class Announcer {
 public:
  // Waits a few seconds at most for the first attempt. Throws kRefused if that finds a root that belongs to other
  // data; any later trouble is logged.
  explicit Announcer(Registration registration);

  // Starts to take the node away. The destructor waits for that.
  void Withdraw() { thread_.request_stop(); }

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop);
  void Attempt();
  void KeepSession();
  void Conclude(const std::string& outcome, bool succeeded, std::exception_ptr refusal = nullptr);

  Registration registration_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_event_ = false;
  std::string outcome_;  // The last attempt's, so that it is logged once.
  std::exception_ptr refusal_;
  // Only the thread uses these three.
  bool is_registered_ = false;
  std::optional<ZooKeeperSession> session_;
  Clock::time_point last_contact_;
  std::jthread thread_;
};

}  // namespace cellar::net
