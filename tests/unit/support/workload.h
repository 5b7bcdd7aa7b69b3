#pragma once

#include <initializer_list>
#include <random>

#include "support/model.h"

namespace cellar::test {

// The kind of rows that a run makes. Each reaches different code in the store.
struct Shape {
  int steps;
  int rows;
  int qualifiers;
  int value_bytes_max;
  // Of the occasional large write.
  int bulk_changes_max;
};

// Random calls, drawn from few enough keys and timestamps that they keep meeting.
class Workload {
 public:
  // It looks at `model` for the clock, the families and values worth testing for.
  Workload(uint64_t seed, const Shape& shape, const Model& model) : random_(seed), shape_(shape), model_(model) {}

  int64_t Below(int64_t bound) { return static_cast<int64_t>(random_() % static_cast<uint64_t>(bound)); }
  bool OneIn(int64_t times) { return Below(times) == 0; }
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(std::ssize(choices))];
  }

  std::string AnyFamilyName() { return OneOf({"a", "f", "ff", "z"}); }
  std::string SomeFamily();
  Retention SomeRetention();
  std::string SomeRow() { return Key(Below(shape_.rows) + 1); }
  ColumnSet SomeColumns();
  RowWrite SomeWrite();
  Get SomeGet();
  Scan SomeScan();

 private:
  static std::string Key(int64_t number);
  Column SomeColumn() { return {SomeFamily(), Key(Below(shape_.qualifiers))}; }
  Timestamp SomeTimestamp();
  TimeRange SomeTimeRange();
  std::string SomeValue();
  Change SomeChange(const std::string& row);
  std::vector<Change> BulkChanges();
  Condition SomeCondition(const std::string& row);
  Selection SomeSelection();

  std::mt19937_64 random_;
  Shape shape_;
  const Model& model_;
};

}  // namespace cellar::test
