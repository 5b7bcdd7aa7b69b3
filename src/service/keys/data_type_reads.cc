// DataTypes' calls that read.

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "crdt/codec.h"
#include "crdt/object.h"
#include "crdt/path.h"
#include "model/filter/filter.h"
#include "model/limits.h"
#include "service/keys/data_types.h"

namespace cellar {
namespace {

// A value within these is read by one get, which is cheaper than opening a scanner.
constexpr int64_t kSmallCellsMax = 256;
constexpr size_t kSmallBytesMax = 8 * kKiB;

void RequireMembers(const DataTypes::Target& target) {
  if (!crdt::HasMembers(target.kind)) {
    throw Error(Code::kInvalidArgument, "only a set has members and a size, and this datatype is {}",
                NameOf(target.kind));
  }
}

// Turns a key's cells into a summary, and into a value if it is given a sink.
class Reading {
 public:
  Reading(const DataTypes::Target& target, crdt::ValueSink* sink) : target_(target) {
    if (sink) reader_.emplace(target.kind, root_, *sink);
  }

  void Take(const CellView& cell) {
    if (cell.family == KeyRow::kHeadFamily) {
      TakeHead(crdt::DecodeHead(cell.value));
      return;
    }
    const bool is_root = cell.family == KeyRow::kRemovalsFamily;
    const std::string_view path = is_root ? std::string_view() : cell.qualifier;
    crdt::Entry entry = Settled(cell);
    has_present_entry_ |= entry.present();
    if (!entry.sweeping.empty() && !unswept_) unswept_ = {std::string(path), entry.sweeping};
    if (is_root) {
      root_removals_.Add(entry);
    } else if (reader_) {
      reader_->Add(path, std::move(entry));
    }
  }

  // The cell's entry, without what went with the whole key.
  [[nodiscard]] crdt::Entry Settled(const CellView& cell) const {
    crdt::Entry entry = crdt::DecodeEntry(cell.value);
    Settle(entry, root_removals_, false);
    return entry;
  }

  [[nodiscard]] DataTypes::Summary summary() const {
    return {found_, crdt::HasContext(target_.kind) ? crdt::EncodeContext(target_.row, head_.clock) : "", head_.size};
  }
  [[nodiscard]] bool has_present_entry() const { return has_present_entry_; }
  [[nodiscard]] const std::optional<Sweeper::Field>& unswept() const { return unswept_; }

 private:
  void TakeHead(crdt::State state) {
    DataTypes::CheckHolds(target_, state);
    found_ = crdt::HoldsValue(state.root());
    head_ = std::move(state.head);
    root_ = std::move(state.entries.begin()->second);
    if (reader_ && found_) reader_->Finish();
    // A register may be large, and the call may yet have to wait.
    root_.items.clear();
  }

  const DataTypes::Target& target_;
  crdt::Entry root_;
  crdt::Removals root_removals_;
  std::optional<crdt::ValueReader> reader_;
  crdt::Head head_;
  bool found_ = false;
  bool has_present_entry_ = false;
  std::optional<Sweeper::Field> unswept_;
};

Task<> ReadColumns(KeyStore& store, const std::string& row, ColumnSet columns, Reading& reading) {
  Selection selection;
  selection.columns = std::move(columns);
  const auto take = [&reading](const CellView& cell) { reading.Take(cell); };
  co_await store.Visit(row, std::move(selection), take);
}

// False, with nothing read, if the value is not small.
Task<bool> ReadSmall(KeyStore& store, const std::string& row, Reading& reading) {
  Selection selection = KeyStore::WholeValue();
  selection.family_limit = kSmallCellsMax;
  std::vector<Cell> cells;
  size_t bytes = 0;
  const auto keep = [&](const CellView& cell) {
    bytes += cell.qualifier.size() + cell.value.size();
    if (bytes > kSmallBytesMax) return;
    cells.push_back({{std::string(cell.family), std::string(cell.qualifier)}, 0, std::string(cell.value)});
  };
  co_await store.Visit(row, std::move(selection), keep);
  if (bytes > kSmallBytesMax || std::ssize(cells) > kSmallCellsMax) co_return false;
  for (const Cell& cell : cells) reading.Take(cell.view());
  co_return true;
}

// With the root's removals and the head.
Selection MembersFrom(const std::string& first, int64_t cells_max) {
  Selection selection = KeyStore::WholeValue();
  selection.filter =
      std::make_shared<const Filter>(filters::ColumnRange{{crdt::MemberPath({}, first), true, {}, false}});
  selection.family_limit = cells_max;
  return selection;
}

Task<bool> DrainIf(bool more, ValueStream& stream) {
  if (!more) co_return false;
  co_return co_await stream.Drain();
}

}  // namespace

Task<DataTypes::Summary> DataTypes::Fetch(const Target& target, ValueStream& stream) {
  const KeyStats::Timer timer(stats_, KeyStats::Access::kGet, target.kind);
  Reading reading(target, &stream);
  if (crdt::IsScalar(target.kind)) {
    co_await ReadColumns(store_, target.row, KeyStore::HeadColumn(), reading);
    co_return reading.summary();
  }
  const bool was_small = co_await ReadSmall(store_, target.row, reading);
  if (!was_small) {
    const auto take = [&reading](const CellView& cell) { reading.Take(cell); };
    const auto drain = [&stream](bool more) { return DrainIf(more, stream); };
    Selection everything = KeyStore::WholeValue();
    co_await store_.Walk(target.row, std::move(everything), take, drain);
  }
  if (reading.unswept()) co_await sweeper_.Sweep(target.row, *reading.unswept());
  co_return reading.summary();
}

Task<DataTypes::Summary> DataTypes::Summarize(const Target& target) {
  Reading reading(target, nullptr);
  co_await ReadColumns(store_, target.row, KeyStore::HeadColumn(), reading);
  co_return reading.summary();
}

Task<DataTypes::Summary> DataTypes::Size(const Target& target) {
  RequireMembers(target);
  return Summarize(target);
}

Task<DataTypes::Membership> DataTypes::Contains(const Target& target, const std::string& member) {
  RequireMembers(target);
  ColumnSet columns = KeyStore::HeadColumn();
  columns.Add(KeyRow::kRemovalsFamily, KeyRow::kHeadQualifier);
  if (member.size() < kQualifierBytesMax) KeyStore::AddEntry(columns, crdt::MemberPath({}, member));
  Reading reading(target, nullptr);
  co_await ReadColumns(store_, target.row, std::move(columns), reading);
  co_return Membership{reading.summary(), reading.has_present_entry()};
}

Task<DataTypes::Page> DataTypes::FetchMembers(const Target& target, const std::string& first, int64_t count,
                                              ValueStream& stream) {
  RequireMembers(target);
  if (count < 1) throw Error(Code::kInvalidArgument, "a page must have room for at least one member");
  Reading reading(target, &stream);
  Page page;
  const auto take = [&](const CellView& cell) {
    const bool is_member = cell.family == KeyRow::kEntryFamily && crdt::IsRootMember(cell.qualifier);
    if (is_member && (page.next || !reading.Settled(cell).present())) return;
    if (!is_member || count-- > 0) {
      reading.Take(cell);
    } else {
      std::string_view path = cell.qualifier;
      page.next = crdt::TakeSegment(path).name;
    }
  };
  const auto drain = [&stream](bool more) { return DrainIf(more, stream); };

  // While a delete is being swept, any number of cells may hold no member. Its cell comes first.
  bool is_being_swept = false;
  const auto take_unless_swept = [&](const CellView& cell) {
    is_being_swept |= cell.family == KeyRow::kRemovalsFamily;
    if (!is_being_swept) take(cell);
  };
  const auto drain_unless_swept = [&](bool more) { return drain(more && !is_being_swept); };
  // One more, which is where the next page starts.
  Selection few = MembersFrom(first, std::min(count, kUnlimited - 1) + 1);
  co_await store_.Walk(target.row, std::move(few), take_unless_swept, drain_unless_swept);
  if (is_being_swept) {
    Selection all = MembersFrom(first, kUnlimited);
    co_await store_.Walk(target.row, std::move(all), take, drain);
  }
  if (reading.unswept()) co_await sweeper_.Sweep(target.row, *reading.unswept());
  page.summary = reading.summary();
  co_return page;
}

}  // namespace cellar
