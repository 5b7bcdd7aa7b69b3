#include "scan_plan.h"

#include <algorithm>

#include "cellar/errors.h"
#include "cellar/keys.h"
#include "read_messages.h"

namespace cellar::internal {
namespace {

constexpr int32_t kMaxBatchRows = 1'000'000;

// Whether the filter's verdict on a row depends on the rows before it.
bool Remembers(std::string_view filter) {
  std::string unquoted;
  bool in_quotes = false;
  for (const char byte : filter) {
    if (byte == '\'') in_quotes = !in_quotes;
    if (!in_quotes) unquoted += byte;
  }
  return unquoted.find("PageFilter") != std::string::npos || unquoted.find("WHILE") != std::string::npos;
}

// A key before `key`, with few real keys between the two.
std::string ShortlyBefore(std::string key) {
  if (key.back() == '\0') {
    key.pop_back();
    return key;
  }
  --key.back();
  // A bound may be no longer than a row key.
  key.resize(std::max(key.size(), std::min(key.size() + 16, kMaxRowBytes)), '\xff');
  return key;
}

}  // namespace

ScanPlan::ScanPlan(const ScanOptions& options)
    : message_(ScanMessage(options)),
      start_(options.start_row),
      stop_(options.stop_row),
      prefix_(options.prefix),
      reversed_(options.reversed),
      rows_left_(options.limit.value_or(INT64_MAX)),
      batch_rows_(options.batch_rows),
      filter_remembers_(Remembers(message_.filterString)) {
  if (rows_left_ < 0) throw Refused("a scan's limit cannot be negative");
  if (batch_rows_ < 1 || batch_rows_ > kMaxBatchRows) throw Refused("batch_rows must be from 1 to 1000000");
  if (prefix_.empty()) return;
  if (reversed_) {
    NarrowBackward();
  } else {
    NarrowForward();
  }
}

void ScanPlan::NarrowForward() {
  start_ = std::max(start_, prefix_);
  const std::string end = PrefixEnd(prefix_);
  if (!end.empty() && (stop_.empty() || end < stop_)) stop_ = end;
}

void ScanPlan::NarrowBackward() {
  stop_ = std::max(stop_, ShortlyBefore(prefix_));
  const std::string end = PrefixEnd(prefix_);
  if (end.empty() || (!start_.empty() && start_ < end)) return;
  start_ = end;
  skips_start_ = true;
  // The row to be skipped must not use up a page or end a WHILE.
  if (filter_remembers_) {
    message_.filterString =
        "RowFilter(!=, " + QuoteForFilter("binary:" + end) + ") AND (" + message_.filterString + ")";
  }
}

bool ScanPlan::IsFinished() const {
  if (rows_left_ == 0) return true;
  // A server would take equal bounds for that one row.
  return !start_.empty() && !stop_.empty() && (reversed_ ? start_ <= stop_ : start_ >= stop_);
}

void ScanPlan::RequireResumable() const {
  if (filter_remembers_ && has_kept_rows_) {
    throw Unavailable("the scan was interrupted, and PageFilter and WHILE cannot be resumed");
  }
}

wire::TScan ScanPlan::Message() const {
  wire::TScan message = message_;
  if (!start_.empty()) message.__set_startRow(start_);
  if (!stop_.empty()) message.__set_stopRow(stop_);
  if (rows_left_ < INT32_MAX) message.__set_limit(static_cast<int32_t>(rows_left_) + (skips_start_ ? 1 : 0));
  return message;
}

int32_t ScanPlan::NextBatchRows(bool is_first_of_scanner) const {
  return static_cast<int32_t>(std::min<int64_t>(batch_rows_, rows_left_)) +
         (is_first_of_scanner && skips_start_ ? 1 : 0);
}

ScanPlan::Verdict ScanPlan::Judge(const std::string& key) {
  if (skips_start_ && key == start_) return Verdict::kSkip;
  if (rows_left_ == 0 || !key.starts_with(prefix_)) return Verdict::kPastEnd;
  start_ = key;
  skips_start_ = true;
  has_kept_rows_ = true;
  --rows_left_;
  return Verdict::kKeep;
}

}  // namespace cellar::internal
