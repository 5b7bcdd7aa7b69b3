#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "monitor/client.h"

namespace cellar::monitor {

// Follows one request, and counts it when it goes. Until it is named, it is of its port's unknown operation.
class Record {
 public:
  explicit Record(Client& client) : client_(&client) {}
  Record(Record&& other) noexcept;
  Record& operator=(Record&&) = delete;
  ~Record();

  void Name(Operation& operation) { operation_ = &operation; }
  // The table, or the bucket type and bucket, for the log.
  void SetSubject(std::string_view name, std::string_view within = {});
  // Counts and logs the first failure. Advice must hold no value or secret.
  void Fail(const Error& error, std::string_view advice = {});
  // For a request that carries another, which has a record of its own.
  void Dismiss() { client_ = nullptr; }

  [[nodiscard]] bool is_named() const { return operation_ != nullptr; }

 private:
  [[nodiscard]] Operation& operation() const;
  [[nodiscard]] std::string Describe() const;

  Client* client_;
  Operation* operation_ = nullptr;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string subject_;
  bool failed_ = false;
};

// A request that takes this long is logged. Set it before any is served.
void SetSlowTime(std::chrono::milliseconds time);

}  // namespace cellar::monitor
