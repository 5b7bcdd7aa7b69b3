#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/progress.h"

namespace cellar::rows {

// Counts the rows of a long job, and shows its progress.
class Meter {
 public:
  // Such as "exported".
  explicit Meter(std::string verb) : verb_(std::move(verb)) {}

  // `share` is how much of the job is done, from 0 to 1. With no rows, it only shows that the job goes on.
  void Add(uint64_t rows, std::optional<double> share = {});
  // Makes room for another message.
  void Clear() { progress_.Clear(); }
  void PrintTotal();

  [[nodiscard]] uint64_t rows() const { return rows_; }

 private:
  [[nodiscard]] std::string Text() const;

  std::string verb_;
  Progress progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t rows_ = 0;
};

}  // namespace cellar::rows
