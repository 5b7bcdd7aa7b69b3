#include "support/filter_model.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/bytes.h"
#include "base/overloaded.h"

namespace cellar::test {
namespace {

using Kind = filters::Combination::Kind;
using Cells = std::vector<const Cell*>;
// Each kept cell, with the KeyOnly filters that apply to it. Cells of one row sort by their addresses.
using Kept = std::map<const Cell*, std::vector<filters::KeyOnly>>;

bool Within(const filters::Interval& range, const std::string& key) {
  return (range.low.empty() || key > range.low || (range.low_inclusive && key == range.low)) &&
         (range.high.empty() || key < range.high || (range.high_inclusive && key == range.high));
}

class WholeRowFilter {
 public:
  explicit WholeRowFilter(bool reversed) : reversed_(reversed) {}

  Kept KeepOfRow(const Filter& filter, const Piece& row, size_t rows_returned) {
    key_ = row.row;
    rows_returned_ = static_cast<int64_t>(rows_returned);
    candidates_.clear();
    for (const Cell& cell : row.cells) candidates_.push_back(&cell);
    return Keep(filter, candidates_);
  }

 private:
  Kept Keep(const Filter& filter, const Cells& cells) {
    Kept kept;
    const Overloaded keep{
        [&](const filters::Combination& combination) { kept = Combine(combination, cells); },
        [&](const filters::KeyOnly& key_only) {
          for (const Cell* cell : cells) kept[cell] = {key_only};
        },
        [&](const filters::FirstKeyOnly&) { kept = Paginate({1, 0}, cells); },
        [&](const filters::ColumnPagination& columns) { kept = Paginate(columns, cells); },
        [&](const auto& part) {
          for (const Cell* cell : cells) {
            if (Passes(part, *cell)) kept[cell];
          }
        },
    };
    std::visit(keep, filter.node);
    return kept;
  }

  Kept Combine(const filters::Combination& combination, Cells cells) {
    if (combination.kind == Kind::kSkip) return Skip(combination.members.front(), cells);
    if (combination.kind == Kind::kWhile) return While(combination.members.front(), cells);
    const bool is_and = combination.kind == Kind::kAnd || combination.members.empty();
    Kept kept;
    for (const Cell* cell : is_and ? cells : Cells()) kept[cell];
    for (const Filter& member : combination.members) {
      const Kept own = Keep(member, cells);
      for (const auto& [cell, changes] : own) kept[cell].insert(kept[cell].end(), changes.begin(), changes.end());
      if (is_and) std::erase_if(cells, [&](const Cell* cell) { return !own.contains(cell); });
    }
    if (is_and) std::erase_if(kept, [&](const auto& each) { return !std::ranges::binary_search(cells, each.first); });
    return kept;
  }

  Kept Skip(const Filter& operand, const Cells& cells) {
    Kept kept = Keep(operand, candidates_);
    if (kept.size() < candidates_.size()) return {};
    std::erase_if(kept, [&](const auto& each) { return !std::ranges::binary_search(cells, each.first); });
    return kept;
  }

  Kept While(const Filter& operand, const Cells& cells) {
    Kept kept = Keep(operand, cells);
    for (const Cell* cell : cells) {
      if (!kept.contains(cell)) stopped_.insert(&operand);
      if (stopped_.contains(&operand)) kept.erase(cell);
    }
    return kept;
  }

  static Kept Paginate(const filters::ColumnPagination& columns, const Cells& cells) {
    Kept kept;
    std::set<Column> seen;
    for (const Cell* cell : cells) {
      const int64_t place = std::ssize(seen) - columns.offset;
      if (seen.insert(cell->column).second && place >= 0 && place < columns.limit) kept[cell];
    }
    return kept;
  }

  bool Passes(const filters::Row& part, const Cell&) const { return part.key.Passes(key_); }
  bool Passes(const filters::Prefix& part, const Cell&) const { return key_.starts_with(part.prefix); }
  bool Passes(const filters::Page& part, const Cell&) const { return rows_returned_ < part.rows; }
  static bool Passes(const filters::RandomRow& part, const Cell&) { return part.chance >= 1; }
  static bool Passes(const filters::Value& part, const Cell& cell) { return part.value.Passes(cell.value); }
  static bool Passes(const filters::Family& part, const Cell& cell) { return part.family.Passes(cell.column.family); }

  bool Passes(const filters::InclusiveStop& part, const Cell&) const {
    return reversed_ ? key_ >= part.row : key_ <= part.row;
  }

  bool Passes(const filters::MultiRowRange& part, const Cell&) const {
    return std::ranges::any_of(part.ranges, [&](const filters::Interval& range) { return Within(range, key_); });
  }

  static bool Passes(const filters::Qualifier& part, const Cell& cell) {
    return part.qualifier.Passes(cell.column.qualifier);
  }

  static bool Passes(const filters::ColumnValue& part, const Cell& cell) {
    return cell.column == part.column && part.value.Passes(cell.value);
  }

  static bool Passes(const filters::MultipleColumnPrefix& part, const Cell& cell) {
    const auto matches = [&](const std::string& prefix) { return cell.column.qualifier.starts_with(prefix); };
    return part.prefixes.empty() || std::ranges::any_of(part.prefixes, matches);
  }

  static bool Passes(const filters::ColumnRange& part, const Cell& cell) {
    return Within(part.qualifiers, cell.column.qualifier);
  }

  static bool Passes(const filters::Timestamps& part, const Cell& cell) {
    return std::ranges::count(part.timestamps, cell.timestamp) > 0;
  }

  bool Passes(const filters::SingleColumnValue& part, const Cell& cell) const {
    if (part.exclude_column && cell.column == part.column) return false;
    std::vector<bool> results;
    for (const Cell* version : candidates_) {
      if (version->column == part.column) results.push_back(part.value.Passes(version->value));
    }
    if (results.empty()) return !part.drop_if_missing;
    return part.newest_only ? results.front() : std::count(results.begin(), results.end(), true) > 0;
  }

  bool Passes(const filters::DependentColumn& part, const Cell& cell) const {
    if (part.exclude_column && cell.column == part.column) return false;
    return std::ranges::any_of(candidates_, [&](const Cell* version) {
      return version->timestamp == cell.timestamp && version->column == part.column &&
             (!part.value || part.value->Passes(version->value));
    });
  }

  bool reversed_;
  std::string key_;
  Cells candidates_;
  int64_t rows_returned_ = 0;
  std::set<const Filter*> stopped_;
};

}  // namespace

std::vector<Piece> FilterWholeRows(const std::vector<Piece>& rows, const Filter& filter, bool reversed,
                                   int64_t max_versions) {
  WholeRowFilter whole_rows(reversed);
  std::vector<Piece> results;
  for (const Piece& row : rows) {
    Piece result{row.row};
    std::map<Column, int64_t> versions;
    for (const auto& [cell, changes] : whole_rows.KeepOfRow(filter, row, results.size())) {
      if (++versions[cell->column] > max_versions) continue;
      std::string& value = result.cells.emplace_back(*cell).value;
      for (const filters::KeyOnly& change : changes) {
        value = change.length_as_value ? BigEndian(static_cast<uint32_t>(value.size())) : "";
      }
    }
    if (!result.cells.empty()) results.push_back(std::move(result));
  }
  return results;
}

std::string FilterWorkload::SomeKey() {
  std::string key(Below(3), '\0');
  for (char& byte : key) byte = std::string_view("\0ab\xff", 4)[Below(4)];
  return key;
}

std::vector<Piece> FilterWorkload::SomeRows(int rows, int cells_max, int padding_bytes) {
  std::map<std::string, std::map<Column, std::set<Timestamp, std::greater<>>>> places;
  while (std::ssize(places) < rows) {
    const std::string key = SomeKey();
    if (key.empty() || places.contains(key)) continue;
    // Short rows are the ones that SKIP and WHILE let through.
    for (int left = Below(OneIn(2) ? cells_max : 3); left >= 0; --left) {
      places[key][OneIn(2) ? SomeColumn() : Column{SomeFamily(), SomeKey()}].insert(Below(4));
    }
  }
  std::vector<Piece> pieces;
  for (const auto& [key, columns] : places) {
    Piece& row = pieces.emplace_back(Piece{key});
    for (const auto& [column, timestamps] : columns) {
      for (const Timestamp timestamp : timestamps) {
        std::string value = SomeKey();
        value.append(OneIn(2) ? 0 : Below(padding_bytes + 1), '.');
        row.cells.push_back({column, timestamp, std::move(value)});
      }
    }
  }
  return pieces;
}

Filter FilterWorkload::SomeFilter(bool row_local, int depth) {
  if (depth == 0 || OneIn(5)) return SomeSimpleFilter(row_local);
  constexpr std::array kKinds = {Kind::kAnd, Kind::kAnd, Kind::kOr, Kind::kOr, Kind::kOr, Kind::kSkip, Kind::kWhile};
  filters::Combination combination{kKinds.at(Below(kKinds.size() - (row_local ? 1 : 0))), {}};
  const bool is_list = combination.kind == Kind::kAnd || combination.kind == Kind::kOr;
  for (int left = is_list ? 2 + Below(2) : 1; left > 0; --left) {
    combination.members.push_back(SomeFilter(row_local, depth - 1));
  }
  return {std::move(combination)};
}

Filter FilterWorkload::SomeSimpleFilter(bool row_local) {
  switch (Below(row_local ? 17 : 19)) {
    case 0:
      return {filters::Row{SomeTest(SomeKey())}};
    case 1:
      return {filters::Prefix{SomeKey()}};
    case 2:
      return {filters::MultiRowRange{{SomeInterval(), SomeInterval(), SomeInterval()}}};
    case 3:
      return {filters::RandomRow{static_cast<float>(Below(2))}};
    case 4:
      return {filters::Family{SomeTest(SomeFamily())}};
    case 5:
      return {filters::Qualifier{SomeTest(SomeKey())}};
    case 6:
      return {filters::Value{SomeTest(SomeKey())}};
    case 7:
      return {filters::ColumnValue{SomeColumn(), SomeTest(SomeKey())}};
    case 8:
      return {filters::MultipleColumnPrefix{{SomeKey(), SomeKey()}}};
    case 9:
      return {filters::ColumnRange{SomeInterval()}};
    case 10:
      return {filters::Timestamps{{Below(2), 2 + Below(2)}}};
    case 11:
    case 12:
      return {filters::KeyOnly{OneIn(2)}};
    case 13:
      return {filters::FirstKeyOnly{}};
    case 14:
      return {filters::ColumnPagination{Below(5), Below(3)}};
    case 15:
      return {filters::SingleColumnValue{SomeColumn(), SomeTest(SomeKey()), OneIn(2), OneIn(2), OneIn(2)}};
    case 16:
      return {filters::DependentColumn{SomeColumn(), OneIn(2), OneIn(2) ? std::optional(SomeTest("a")) : std::nullopt}};
    case 17:
      return {filters::InclusiveStop{SomeKey()}};
    default:
      return {filters::Page{Below(6)}};
  }
}

Comparison FilterWorkload::SomeTest(std::string operand) {
  Comparison test{static_cast<Comparison::Op>(Below(6)), static_cast<Comparison::Kind>(Below(2)), std::move(operand)};
  if (OneIn(5)) {
    test.op = OneIn(2) ? Comparison::Op::kEqual : Comparison::Op::kNotEqual;
    test.kind = OneIn(2) ? Comparison::Kind::kSubstring : Comparison::Kind::kRegex;
    if (test.kind == Comparison::Kind::kRegex) {
      test.operand = "^" + test.operand + std::array{"", "$", "a?", "|b"}.at(Below(4));
    }
  }
  test.Compile();
  return test;
}

}  // namespace cellar::test
