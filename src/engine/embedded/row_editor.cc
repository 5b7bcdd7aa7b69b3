#include "engine/embedded/row_editor.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "engine/embedded/keys.h"
#include "engine/embedded/page.h"

namespace cellar::embedded {
namespace {

// Pages grow with their keys, which RocksDB holds in memory several times over.
constexpr size_t kPageBytesPerKeyByte = 8;
// What a page costs in memory besides its key and bytes.
constexpr size_t kPageOverheadBytes = 256;
// Unchanged pages are kept for the next part of the write only while they take less than this.
constexpr size_t kCachedBytesMax = kMiB;

// What a page holds even once it is emptied: its key, and the bound again.
size_t PlaceBytes(std::string_view row_prefix, const OwnedPosition& bound) {
  return kPageOverheadBytes + row_prefix.size() + (2 * bound.view().qualifier.size());
}

size_t SharedBytes(std::string_view left, std::string_view right) {
  return static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

// What the qualifiers have in common, which the key of any page cut from among them has to repeat.
size_t StemBytes(std::span<const StoredCell> cells) {
  return cells.size() < 2 ? 0 : SharedBytes(cells.front().qualifier, cells.back().qualifier);
}

// A short qualifier that is at or after `last`, and before `next`. Every page's key has one.
std::string_view QualifierBetween(std::string_view last, std::string_view next) {
  const size_t shared = SharedBytes(last, next);
  return shared + 1 < std::min(last.size(), next.size()) ? next.substr(0, shared + 1) : last;
}

// For a page that ends with `last`. `next` is the cell after it, if that is known.
Position BoundBetween(const StoredCell& last, const StoredCell* next) {
  // A bound at the end of a column sends that column's later versions to the same key, which leaves no tombstone.
  if (!next) return Position::ColumnEnd(last.family, last.qualifier);
  if (next->SameColumn(last)) return {last.family, last.qualifier, last.timestamp};
  // So that columns added at the end of a family join its last page.
  if (next->family != last.family) return Position::FamilyStart(next->family);
  return Position::ColumnEnd(last.family, QualifierBetween(last.qualifier, next->qualifier));
}

size_t SizeOf(std::span<const StoredCell> cells) {
  size_t bytes = 0;
  for (const StoredCell& cell : cells) bytes += PagedSize(cell);
  return bytes;
}

auto FirstAtOrAfter(std::vector<StoredCell>& cells, const Position& position) {
  return std::partition_point(cells.begin(), cells.end(), [&](const Position& cell) { return cell < position; });
}

}  // namespace

RowEditor::RowEditor(const Means& means, std::string row_prefix, size_t page_bytes)
    : means_(means), row_prefix_(std::move(row_prefix)), page_bytes_(page_bytes) {
  OwnedPosition end(Position::RowEnd());
  rocksdb::PinnableSlice bytes;
  const std::string key = PageKey(row_prefix_, end.view());
  if (!means.tails.Find(key, means.effort, bytes) && !ReadPage(means.db, key, true, means.effort, bytes)) {
    pages_.emplace(std::move(end), Page{});
    return;
  }
  has_earlier_pages_ = HasEarlierPages(bytes.ToStringView());
  Page& page = Add(std::move(end), bytes.ToStringView())->second;
  if (!has_earlier_pages_) page.covers_from = {};
}

RowEditor::Pages::iterator RowEditor::Add(OwnedPosition bound, std::string_view bytes) {
  means_.effort.PauseIfSpentAndQuick();
  Hold(PlaceBytes(row_prefix_, bound) + bytes.size());
  Page page;
  page.stored = std::make_shared<const std::string>(bytes);
  page.cells.reserve(16);
  for (PageReader reader(*page.stored); reader.cell(); reader.Advance()) page.cells.push_back(*reader.cell());
  const auto added = pages_.emplace(std::move(bound), std::move(page)).first;
  CoverOwnCellsOnly(added);
  return added;
}

void RowEditor::CoverOwnCellsOnly(Pages::iterator page) {
  const std::vector<StoredCell>& cells = page->second.cells;
  page->second.covers_from = cells.empty() ? page->first : OwnedPosition(cells.front());
}

void RowEditor::Hold(size_t bytes) {
  held_bytes_ += bytes;
  if (held_bytes_ > means_.held_bytes_max) {
    throw Error(Code::kTooLarge, "the write would rewrite over {} MiB of one row; split it or raise --memory",
                means_.held_bytes_max / kMiB);
  }
  if (held_bytes_ > means_.held_bytes_allowed) throw NeedsMemory(held_bytes_);
}

// Every page repeats the row's key.
size_t RowEditor::FittingKey(size_t page_bytes) const {
  return std::max(page_bytes, kPageBytesPerKeyByte * row_prefix_.size());
}

PageSource& RowEditor::source() {
  if (!source_) {
    PageSource::Options options{.low = row_prefix_, .high = KeyAfterRow(row_prefix_), .janitor = &means_.janitor};
    source_.emplace(means_.db, std::move(options), means_.effort);
  }
  return *source_;
}

// The source has found a page. One in memory with the same or an earlier bound stands for it.
RowEditor::Pages::iterator RowEditor::LoadSourcePageUnless(Pages::iterator held) {
  OwnedPosition bound = PageKeyView(source_->key()).bound();
  return bound.view() < held->first.view() ? Add(std::move(bound), source_->page()) : held;
}

RowEditor::Pages::iterator RowEditor::PageFor(const Position& position) {
  auto page = pages_.lower_bound(position);
  if (page->second.covers_from.view() <= position) return page;
  if (source().Seek(PageKey(row_prefix_, position))) page = LoadSourcePageUnless(page);
  if (position < page->second.covers_from.view()) page->second.covers_from = OwnedPosition(position);
  return page;
}

void RowEditor::Visit(const Position& from, const Position& to, absl::FunctionRef<Verdict(StoredCell&)> visit) {
  auto page = PageFor(from);
  while (VisitPage(page->second, from, to, visit) && page->first.view() < to) {
    means_.effort.SpendOnEntry(page->second.cells.size());
    means_.effort.PauseIfSpentAndQuick();
    const OwnedPosition bound = page->first;
    page = Leave(page);
    if (bound.view() < page->second.covers_from.view() && source().Seek(PageKey(row_prefix_, bound.view()) + '\0')) {
      page = LoadSourcePageUnless(page);
    }
    if (pages_.contains(bound)) page->second.covers_from = bound;
  }
  // Deletes of large cells, one by one, must not hold them all.
  if (page->second.cells.empty() && std::next(page) != pages_.end()) Leave(page);
}

// Returns whether the walk goes on beyond this page.
bool RowEditor::VisitPage(Page& page, const Position& from, const Position& to,
                          absl::FunctionRef<Verdict(StoredCell&)> visit) {
  auto kept_end = FirstAtOrAfter(page.cells, from);
  auto cell = kept_end;
  for (; cell != page.cells.end() && *cell <= to; ++cell) {
    const Verdict verdict = visit(*cell);
    if (verdict == Verdict::kStop) break;
    page.changed |= verdict != Verdict::kKeep;
    if (verdict != Verdict::kErase) *kept_end++ = *cell;
  }
  const bool reached_end = cell == page.cells.end();
  page.cells.erase(kept_end, cell);
  return reached_end;
}

// Frees what a long walk leaves behind, and returns the next page in memory.
RowEditor::Pages::iterator RowEditor::Leave(Pages::iterator page) {
  Page& left = page->second;
  if (held_bytes_ <= kCachedBytesMax || !left.stored || (left.changed && !left.cells.empty())) return std::next(page);
  held_bytes_ -= left.stored->size();
  if (!left.changed) {
    held_bytes_ -= PlaceBytes(row_prefix_, page->first);
    const auto next = pages_.erase(page);
    CoverOwnCellsOnly(next);
    return next;
  }
  static const auto kEmptied = std::make_shared<const std::string>();
  left.stored = kEmptied;
  // It may have held a long qualifier, whose memory an assignment would keep.
  std::ignore = std::exchange(left.covers_from, page->first);
  left.cells = std::vector<StoredCell>();
  return std::next(page);
}

void RowEditor::Insert(const StoredCell& cell) {
  means_.effort.Spend(PagedSize(cell) + 64);
  means_.effort.PauseIfSpentAndQuick();
  const auto page = PageFor(cell);
  std::vector<StoredCell>& cells = page->second.cells;
  page->second.changed = true;
  const auto place = FirstAtOrAfter(cells, cell);
  if (place != cells.end() && static_cast<const Position&>(*place) == cell) {
    *place = cell;
    return;
  }
  cells.insert(place, cell);
  // Bounds the cells that one insertion has to move.
  if (cells.size() > FittingKey(kPageBytes) / 2) SplitOff(page, cells.size() / 2);
}

std::string_view RowEditor::Keep(std::string bytes) {
  Hold(bytes.size());
  return kept_.emplace_front(std::move(bytes));
}

// Moves a page's first cells to a page of their own.
void RowEditor::SplitOff(Pages::iterator page, size_t cells) {
  Page& rest = page->second;
  const auto cut = rest.cells.begin() + static_cast<std::ptrdiff_t>(cells);
  OwnedPosition bound(BoundBetween(*std::prev(cut), cut == rest.cells.end() ? nullptr : &*cut));
  Page first{
      std::move(rest.covers_from), {rest.cells.begin(), cut}, nullptr, rest.stored ? rest.stored : rest.borrowed, true};
  rest.covers_from = bound;
  rest.cells.erase(rest.cells.begin(), cut);
  pages_.emplace_hint(page, std::move(bound), std::move(first));
}

void RowEditor::SplitToSize(Pages::iterator page) {
  const std::vector<StoredCell>& cells = page->second.cells;
  const bool is_tail = std::next(page) == pages_.end();
  const auto is_only_page = [&] { return !has_earlier_pages_ && pages_.size() == 1; };
  const size_t most = std::max(FittingKey(page_bytes_), kPageBytesPerKeyByte * StemBytes(cells));
  // A row of up to this is one entry, read by one point lookup.
  const size_t tail_most = 2 * FittingKey(kPageBytes);
  size_t bytes = SizeOf(cells);
  if (is_only_page() && bytes <= tail_most) return;
  // The tail is cached, and every call on the row reads it. A small last family, as of a set's head, has it alone.
  if (is_tail && !cells.empty() && cells.front().family != cells.back().family) {
    const auto last_family = FirstAtOrAfter(page->second.cells, Position::FamilyStart(cells.back().family));
    SplitOff(page, last_family - page->second.cells.begin());
    SplitToSize(std::prev(page));
    bytes = SizeOf(cells);
  }
  while (bytes > most && cells.size() > 1) {
    const size_t even_share = bytes / ((bytes / most) + 1);
    size_t count = 1;
    size_t taken = PagedSize(cells.front());
    for (; count + 1 < cells.size() && taken < even_share && taken + PagedSize(cells[count]) <= most; ++count) {
      taken += PagedSize(cells[count]);
    }
    SplitOff(page, count);
    bytes -= taken;
  }
  // Every call on the row reads the tail, so a large value stays out of it.
  if (is_tail && !is_only_page() && bytes > tail_most) SplitOff(page, cells.size());
}

bool RowEditor::EarlierPagesRemain() {
  bool some_emptied = false;
  for (auto page = pages_.begin(); std::next(page) != pages_.end(); ++page) {
    if (!page->second.cells.empty()) return true;
    some_emptied = true;
  }
  if (!has_earlier_pages_) return false;
  if (!some_emptied && !tail().cells.empty()) return true;
  // Every earlier page in memory is empty. One that is not in memory has cells.
  for (std::string key = row_prefix_; source().Seek(key); key.assign(source_->key()).push_back('\0')) {
    if (!pages_.contains(PageKeyView(source_->key()).bound())) return true;
  }
  return false;
}

// True of what a split leaves of a page with a large value. A cell that was put again must be written even so, as a
// compaction may be dropping the stored one.
bool RowEditor::IsAsStored(const Page& page, std::string_view encoded) {
  if (!page.stored || encoded != *page.stored) return false;
  const std::less_equal<> precedes;
  return std::ranges::all_of(page.cells, [&](const StoredCell& cell) {
    return precedes(page.stored->data(), cell.value.data()) &&
           precedes(cell.value.data(), page.stored->data() + page.stored->size());
  });
}

void RowEditor::WriteTo(PageBatch& batch) {
  for (auto page = pages_.begin(); page != pages_.end(); ++page) {
    if (page->second.changed) SplitToSize(page);
  }
  const bool earlier_pages_remain = EarlierPagesRemain();
  pages_.rbegin()->second.changed |= earlier_pages_remain != has_earlier_pages_;
  for (const auto& [bound, page] : pages_) {
    if (!page.changed) continue;
    std::string key = PageKey(row_prefix_, bound.view());
    const bool is_tail = &page == &tail();
    const bool flagged = is_tail && earlier_pages_remain;
    std::string bytes;
    if (!page.cells.empty() || flagged) {
      bytes = EncodePage(page.cells, flagged);
      if (!IsAsStored(page, bytes)) Check(batch.entries.Put(key, bytes));
    } else if (page.stored) {
      Check(batch.entries.Delete(key));
    }
    if (is_tail) batch.tails.push_back({std::move(key), std::move(bytes)});
  }
}

}  // namespace cellar::embedded
