#pragma once

#include <string>

#include "cellar/reads.h"
#include "wire_types.h"

namespace cellar::internal {

// The part of a scan that is still to be fetched.
//
// The wire has only an included start and an excluded stop. Going backward, a prefix or a resumed scan needs the
// opposite, and no key is "just before" another. So the server is asked for slightly more, and Judge trims it.
class ScanPlan {
 public:
  enum class Verdict : uint8_t { kKeep, kSkip, kPastEnd };

  // Throws Refused.
  explicit ScanPlan(const ScanOptions& options);

  // Known without asking the server.
  [[nodiscard]] bool IsFinished() const;
  // Throws Unavailable once a filter that remembers earlier rows has seen some, as a new scanner's would start afresh.
  void RequireResumable() const;
  [[nodiscard]] bool fits_one_batch() const { return rows_left_ <= batch_rows_; }
  [[nodiscard]] wire::TScan Message() const;
  [[nodiscard]] int32_t NextBatchRows(bool is_first_of_scanner) const;

  // Takes each key that the server returns, in order.
  Verdict Judge(const std::string& key);

 private:
  void NarrowForward();
  void NarrowBackward();

  wire::TScan message_;
  std::string start_;
  std::string stop_;
  std::string prefix_;
  bool reversed_;
  int64_t rows_left_;
  int32_t batch_rows_;
  bool filter_remembers_;
  bool skips_start_ = false;
  bool has_kept_rows_ = false;
};

}  // namespace cellar::internal
