#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace cellar::rows {

// Counts the rows of a long job on standard error: in place on a terminal, and otherwise in an occasional line.
class Meter {
 public:
  // Such as "exported".
  explicit Meter(std::string verb);
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter() { Clear(); }

  // `share` is how much of the job is done, from 0 to 1. With no rows, it only shows that the job goes on.
  void Add(uint64_t rows, std::optional<double> share = {});
  // Makes room for another message.
  void Clear();
  void PrintTotal();

  [[nodiscard]] uint64_t rows() const { return rows_; }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string Text() const;

  std::string verb_;
  bool on_terminal_;
  Clock::duration interval_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_at_ = start_;
  bool showing_ = false;
  uint64_t rows_ = 0;
};

}  // namespace cellar::rows
