#pragma once

#include "engine/hbase/filter_split.h"
#include "hbase_rpc.pb.h"
#include "model/table_name.h"

namespace cellar::hbase {

// How a selection is shared between the region server and the gateway. It borrows the selection.
class ReadPlan {
 public:
  // Throws kFamilyNotFound for the token family.
  ReadPlan(const TableName& table, const Selection& selection, FilterSplit::Read read);

  // Whether the server's cells are only candidates, for a RowSelector.
  [[nodiscard]] bool selects_here() const { return !split_.is_exact || selection_.family_limit == 0; }
  [[nodiscard]] int64_t row_limit() const { return split_.row_limit; }

  // Unless `hides_tokens`, or there is a filter, the server's cells may include those of the token family.
  void Fill(pb::Get& get, bool hides_tokens) const;
  void Fill(pb::Scan& scan, bool hides_tokens) const;

 private:
  template <typename Read>
  void FillAny(Read& read, bool hides_tokens) const;

  const Selection& selection_;
  FilterSplit split_;
};

// Adds the columns to a pb::Get or a pb::Scan.
template <typename Read>
void AddColumns(const ColumnSet& columns, Read& read) {
  for (const auto& [family, qualifiers] : columns.families()) {
    pb::Columns& message = *read.add_columns();
    message.set_family(family);
    message.mutable_qualifiers()->Add(qualifiers.begin(), qualifiers.end());
  }
}

// HBase's numbers of versions and cells are Java ints.
inline uint32_t AsJavaInt(int64_t count) { return std::min<int64_t>(count, std::numeric_limits<int32_t>::max()); }

}  // namespace cellar::hbase
