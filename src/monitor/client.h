#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace cellar::monitor {

struct Operation;
class Port;

// Why a connection ended before its client was done with it.
enum class Closing : uint8_t { kLimit, kWrongProtocol, kBadRequest, kDenied, kClientLeft, kShutdown, kFault };

// One open connection. Its own thread changes it, and any may look.
class Client {
 public:
  Client(Port& port, std::string address);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // Counts and logs it. The reason must hold no value or secret.
  void NoteClosing(Closing closing, std::string_view reason) const;

  void NoteRequest(const Operation& operation, std::chrono::steady_clock::time_point now) {
    requests_.store(requests_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    last_operation_.store(&operation, std::memory_order_relaxed);
    last_active_.store(now, std::memory_order_relaxed);
  }

  [[nodiscard]] Port& port() const { return port_; }
  [[nodiscard]] const std::string& address() const { return address_; }

  struct View {
    std::string_view port;
    std::string address;
    uint64_t requests;
    const Operation* last_operation;  // Null before the first.
    std::chrono::steady_clock::time_point opened;
    std::chrono::steady_clock::time_point last_active;
  };
  [[nodiscard]] View view() const;

 private:
  Port& port_;
  std::string address_;
  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
  std::atomic<uint64_t> requests_ = 0;
  std::atomic<const Operation*> last_operation_ = nullptr;
  std::atomic<std::chrono::steady_clock::time_point> last_active_ = opened_;
};

}  // namespace cellar::monitor
