#pragma once

#include <deque>
#include <memory>

#include "scan_plan.h"
#include "session.h"

namespace cellar::internal {

// What a Scanner points to: the rows fetched, and the server's scanner for the rest.
class Cursor {
 public:
  Cursor(std::shared_ptr<Session> session, std::string table, const ScanOptions& options)
      : session_(std::move(session)), table_(std::move(table)), plan_(options), finished_(plan_.IsFinished()) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { Close(); }

  // Fetches if need be. Empty only at the end of the scan.
  std::deque<Row>& Rows();

 private:
  void FetchBatch();
  std::vector<wire::TResult> Request(int32_t count);
  void Close() noexcept;

  std::shared_ptr<Session> session_;
  std::string table_;
  ScanPlan plan_;
  bool finished_;
  std::deque<Row> rows_;
  // An id is used only on the connection that opened it. At another server, or a restarted one, it may be someone
  // else's.
  Pool::Lease connection_;
  int32_t scanner_id_ = 0;
};

}  // namespace cellar::internal
