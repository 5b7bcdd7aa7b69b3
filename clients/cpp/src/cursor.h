#pragma once

#include <deque>
#include <memory>

#include "open_scanner.h"

namespace cellar::internal {

// What a Scanner points to: the rows fetched, and the server's scanner for the rest.
class Cursor {
 public:
  Cursor(std::shared_ptr<Session> session, std::string table, const ScanOptions& options)
      : session_(std::move(session)), table_(std::move(table)), plan_(options), finished_(plan_.IsFinished()) {}

  // Fetches if need be. Empty only at the end of the scan.
  std::deque<Row>& Rows();

 private:
  void FetchBatch();
  std::vector<wire::TResult> Request(int32_t count);

  std::shared_ptr<Session> session_;
  std::string table_;
  ScanPlan plan_;
  bool finished_;
  std::deque<Row> rows_;
  std::optional<OpenScanner> scanner_;
};

}  // namespace cellar::internal
