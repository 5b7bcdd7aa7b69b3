#include "cursor.h"

#include "read_messages.h"

namespace cellar {
namespace internal {

std::deque<Row>& Cursor::Rows() {
  while (rows_.empty() && !finished_) session_->Retry([this] { FetchBatch(); });
  return rows_;
}

void Cursor::FetchBatch() {
  const int32_t count = plan_.NextBatchRows(/*is_first_of_scanner=*/!scanner_);
  std::vector<wire::TResult> results = Request(count);
  // Both servers fill every batch but the last.
  finished_ = std::ssize(results) < count;
  for (wire::TResult& result : results) {
    std::string key = std::move(result.row);
    const ScanPlan::Verdict verdict = plan_.Judge(key);
    if (verdict == ScanPlan::Verdict::kKeep) rows_.push_back(RowOf(std::move(key), std::move(result)));
    if (verdict == ScanPlan::Verdict::kPastEnd) finished_ = true;
  }
  finished_ = finished_ || plan_.IsFinished();
  if (finished_) scanner_.reset();
}

std::vector<wire::TResult> Cursor::Request(int32_t count) {
  if (!scanner_) {
    plan_.RequireResumable();
    if (plan_.fits_one_batch()) {
      return session_->pool().Acquire()->Call<std::vector<wire::TResult>>("getScannerResults", table_, plan_.Message(),
                                                                          count);
    }
    scanner_.emplace(*session_, table_, plan_.Message());
  }
  try {
    return scanner_->connection().Call<std::vector<wire::TResult>>("getScannerRows", scanner_->id(), count);
  } catch (const Failure&) {
    // The scanner may have moved past rows that never arrived.
    scanner_.reset();
    throw;
  }
}

}  // namespace internal

Scanner::Scanner(std::unique_ptr<internal::Cursor> cursor) : cursor_(std::move(cursor)) {}
Scanner::Scanner(Scanner&& other) noexcept = default;
Scanner& Scanner::operator=(Scanner&& other) noexcept = default;
Scanner::~Scanner() = default;

Scanner::iterator Scanner::begin() {
  cursor_->Rows();
  return iterator(cursor_.get());
}

Row& Scanner::iterator::operator*() const { return cursor_->Rows().front(); }

Scanner::iterator& Scanner::iterator::operator++() {
  cursor_->Rows().pop_front();
  cursor_->Rows();
  return *this;
}

// Asking for the rows again means that a fetch which threw cannot pass for the end.
bool Scanner::iterator::operator==(std::default_sentinel_t /*end*/) const { return cursor_->Rows().empty(); }

}  // namespace cellar
