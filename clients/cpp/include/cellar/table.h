#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cellar/reads.h"
#include "cellar/scanner.h"
#include "cellar/writes.h"

namespace cellar::internal {
class Session;
}

namespace cellar::inline client {

// One table's rows. Cheap to copy, callable from any number of threads at once, and may outlive its Client.
//
// Calls block, retry where that is safe, and throw the errors of errors.h. A write that returns was applied exactly
// once, and atomically within each row.
class Table {
 public:
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] Row Get(const std::string& row, const GetOptions& options = {}) const;
  // One Row for each key, in the same order.
  [[nodiscard]] std::vector<Row> GetMany(const std::vector<std::string>& rows, const GetOptions& options = {}) const;
  [[nodiscard]] std::vector<Row> GetEach(const std::vector<RowRequest>& requests) const;
  [[nodiscard]] std::optional<std::string> GetValue(const std::string& row, const Column& column) const;
  [[nodiscard]] bool Exists(const std::string& row, const GetOptions& options = {}) const;
  [[nodiscard]] Scanner Scan(const ScanOptions& options = {}) const;
  // Scans in constant memory, however wide the rows, unless the connection is framed. A row of over a MiB comes in
  // pieces, all but the last with `more` set. It resumes as a Scanner does, except that between two pieces of one row
  // it throws Unavailable. What `visit` throws is passed on. `batch_rows` is only an upper bound.
  using PieceVisitor = std::function<void(const Row& piece, bool more)>;
  void ScanPieces(const ScanOptions& options, const PieceVisitor& visit) const;

  void Put(const std::string& row, const std::vector<ColumnValue>& values, const WriteOptions& options = {}) const;
  void Delete(const std::string& row, const Deletion& what, const WriteOptions& options = {}) const;
  void Mutate(const std::string& row, const std::vector<Change>& changes, const WriteOptions& options = {}) const;

  // A batch is one call, within the server's limit on a request. One that throws may have written some of its rows.
  void PutMany(const std::vector<RowValues>& rows, const WriteOptions& options = {}) const;
  // For rows that may be written twice without harm, as when every value has its timestamp. It is retried without
  // tokens, which spares the server a record for each row.
  void PutIdempotent(const std::vector<RowValues>& rows, const WriteOptions& options = {}) const;
  void DeleteMany(const std::vector<std::string>& rows, const Deletion& what, const WriteOptions& options = {}) const;

  // These return whether the column held `expected`, and so the write applied. std::nullopt expects no value.
  [[nodiscard]] bool CheckAndPut(const std::string& row, const Column& column,
                                 const std::optional<std::string>& expected, const std::vector<ColumnValue>& values,
                                 const WriteOptions& options = {}) const;
  [[nodiscard]] bool CheckAndDelete(const std::string& row, const Column& column,
                                    const std::optional<std::string>& expected, const Deletion& what,
                                    const WriteOptions& options = {}) const;
  [[nodiscard]] bool CheckAndMutate(const std::string& row, const Condition& condition,
                                    const std::vector<Change>& changes, const WriteOptions& options = {}) const;

  // These return the new values. A counter has 8 bytes, starts at zero and wraps.
  int64_t Increment(const std::string& row, const Column& column, int64_t amount = 1,
                    const WriteOptions& options = {}) const;
  Row IncrementColumns(const std::string& row, const std::vector<ColumnAmount>& amounts,
                       const WriteOptions& options = {}) const;
  std::string Append(const std::string& row, const Column& column, const std::string& suffix,
                     const WriteOptions& options = {}) const;

  // Adds `amount` only if the result is within the bounds. HBase's gateway cannot, so there it throws Unsupported.
  [[nodiscard]] BoundedResult IncrementWithin(const std::string& row, const Column& column, int64_t amount,
                                              const Bounds& bounds, const WriteOptions& options = {}) const;

  // Reads the column and writes what `change` makes of it, starting over if another writer came between; so `change`
  // may run several times. It returns std::nullopt to write nothing. Update returns what `change` last did.
  using Updater = std::function<std::optional<std::string>(const std::optional<std::string>& current)>;
  std::optional<std::string> Update(const std::string& row, const Column& column, const Updater& change,
                                    const WriteOptions& options = {}) const;

 private:
  friend class Client;
  Table(std::shared_ptr<internal::Session> session, std::string name)
      : session_(std::move(session)), name_(std::move(name)) {}

  std::shared_ptr<internal::Session> session_;
  std::string name_;
};

}  // namespace cellar::inline client
