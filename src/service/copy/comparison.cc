#include "service/copy/comparison.h"

#include <algorithm>
#include <tuple>

#include "base/concurrency.h"
#include "base/error.h"

namespace cellar::copy {
namespace {

// Each store expires cells by its own clock.
constexpr int64_t kClockSlackMs = 60'000;

// Walks the cells of one side.
class Cursor {
 public:
  Cursor(Engine& engine, const TableName& table) : batches_(engine, table) {}

  [[nodiscard]] bool has_cell() const { return row_ < batch_.rows.size(); }
  [[nodiscard]] bool is_due() const { return !has_cell() && !has_ended_; }
  [[nodiscard]] const std::string& row() const { return batch_.rows[row_].row; }
  [[nodiscard]] const Change& cell() const { return batch_.rows[row_].changes[cell_]; }
  // Sorts as the cells come.
  [[nodiscard]] auto place() const {
    return std::tuple<const std::string&, const Column&, Timestamp>(row(), cell().column,
                                                                    -cell().timestamp.value_or(0));
  }

  void Pop() {
    if (++cell_ < batch_.rows[row_].changes.size()) return;
    cell_ = 0;
    ++row_;
  }

  Task<> RefillIfDue() {
    if (!is_due()) co_return;
    co_await batches_.Read(batch_);
    row_ = 0;
    has_ended_ = batch_.rows.empty();
    tally += batch_.tally;
  }

  Tally tally;

 private:
  Batches batches_;
  Batch batch_;
  size_t row_ = 0;
  size_t cell_ = 0;
  bool has_ended_ = false;
};

bool MayHaveExpired(const TableSchema& schema, const Change& cell) {
  if (!cell.timestamp) return false;
  const int64_t age_ms = SystemTime() + kClockSlackMs - *cell.timestamp;
  if (cell.ttl_ms && age_ms >= *cell.ttl_ms) return true;
  const auto family = std::ranges::find(schema.families, cell.column.family, &FamilySchema::name);
  const int32_t ttl_seconds = family == schema.families.end() ? kForever : family->Number("TTL");
  return ttl_seconds != kForever && age_ms >= int64_t{ttl_seconds} * 1000;
}

// HBase cannot hold a lifetime of millions of years, and is given none instead.
int64_t LifetimeOf(const Change& cell) { return std::min(cell.ttl_ms.value_or(kEndOfTime), kEndOfTime / 2); }

[[noreturn]] void ThrowDifference(const TableName& table, const Cursor& at, std::string_view difference) {
  throw Error(Code::kRefused,
              "verification failed: in table {}, cell {} of row {} {}. If either store was written to during the copy, "
              "stop the writers, run `cellar copy --abandon` and copy again",
              Quoted(table.text()), Quoted(at.cell().column), Quoted(at.row()), difference);
}

void CompareNext(const TableSchema& schema, Cursor& original, Cursor& copy) {
  if (original.has_cell() && copy.has_cell() && original.place() == copy.place()) {
    if (original.cell().value != copy.cell().value || LifetimeOf(original.cell()) != LifetimeOf(copy.cell())) {
      ThrowDifference(schema.name, original, "differs");
    }
    original.Pop();
    copy.Pop();
    return;
  }
  const bool is_missing = !copy.has_cell() || (original.has_cell() && original.place() < copy.place());
  Cursor& only = is_missing ? original : copy;
  if (!MayHaveExpired(schema, only.cell())) {
    ThrowDifference(schema.name, only,
                    is_missing ? "has a version that the destination lacks" : "has a version that the source lacks");
  }
  only.Pop();
}

}  // namespace

Task<Tally> Compare(Engine& source, Engine& destination, const TableSchema& schema,
                    const std::function<void(const Tally&)>& watcher) {
  Cursor original(source, schema.name);
  Cursor copy(destination, schema.name);
  while (original.is_due() || copy.is_due()) {
    TaskGroup reads;
    reads.Start(original.RefillIfDue());
    reads.Start(copy.RefillIfDue());
    co_await reads.Join();
    while (!original.is_due() && !copy.is_due() && (original.has_cell() || copy.has_cell())) {
      CompareNext(schema, original, copy);
    }
    watcher(original.tally);
  }
  co_return original.tally;
}

}  // namespace cellar::copy
