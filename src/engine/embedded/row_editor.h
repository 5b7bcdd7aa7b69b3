#pragma once

#include <absl/functional/function_ref.h>

#include <forward_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/embedded/page_batch.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/stored_cell.h"
#include "engine/embedded/tail_cache.h"

namespace cellar::embedded {

// Edits the stored cells of one row in memory, reading only the pages that it touches, and then writes the pages
// that changed. The caller holds the row's lock. After any exception the editor must be discarded.
class RowEditor {
 public:
  enum class Verdict : uint8_t { kKeep, kChanged, kErase, kStop };

  struct Means {
    rocksdb::DB& db;
    TailCache& tails;
    Janitor& janitor;
    Effort& effort;
    // Holding more than the first throws NeedsMemory, and more than the second kTooLarge.
    size_t held_bytes_allowed;
    size_t held_bytes_max;
  };

  // Changing a cell rewrites its page, so pages are small. Sizes are not part of the format.
  static constexpr size_t kPageBytes = 2 * kKiB;

  // `page_bytes` applies once the row is too large to be one page.
  RowEditor(const Means& means, std::string row_prefix, size_t page_bytes = kPageBytes);

  // Whether the row is known to have no cells.
  [[nodiscard]] bool empty() const { return !has_earlier_pages_ && pages_.size() == 1 && tail().cells.empty(); }

  // Shows the cells in [from, to] to `visit`, in order. A cell's bytes are valid only during that call.
  void Visit(const Position& from, const Position& to, absl::FunctionRef<Verdict(StoredCell&)> visit);

  // Replaces a cell at the same position. The cell's bytes must outlive the editor; see Keep().
  void Insert(const StoredCell& cell);
  std::string_view Keep(std::string bytes);

  void WriteTo(PageBatch& batch);

 private:
  struct Page {
    // From here to this page's bound, the store has no page that is not in memory.
    OwnedPosition covers_from;
    std::vector<StoredCell> cells{};
    // What the store has under this bound, which cells borrow. Null for a new page.
    std::shared_ptr<const std::string> stored{};
    // What a page that was split off borrows.
    std::shared_ptr<const std::string> borrowed{};
    bool changed = false;
  };

  struct ByPosition {
    using is_transparent = void;
    static Position View(const Position& position) { return position; }
    static Position View(const OwnedPosition& position) { return position.view(); }
    bool operator()(const auto& left, const auto& right) const { return View(left) < View(right); }
  };
  // By bound. The tail is always there.
  using Pages = std::map<OwnedPosition, Page, ByPosition>;

  [[nodiscard]] const Page& tail() const { return pages_.rbegin()->second; }
  Pages::iterator PageFor(const Position& position);
  Pages::iterator LoadSourcePageUnless(Pages::iterator held);
  Pages::iterator Add(OwnedPosition bound, std::string_view bytes);
  static void CoverOwnCellsOnly(Pages::iterator page);
  void Hold(size_t bytes);
  [[nodiscard]] size_t FittingKey(size_t page_bytes) const;
  PageSource& source();
  static bool VisitPage(Page& page, const Position& from, const Position& to,
                        absl::FunctionRef<Verdict(StoredCell&)> visit);
  Pages::iterator Leave(Pages::iterator page);
  void SplitOff(Pages::iterator page, size_t cells);
  void SplitToSize(Pages::iterator page);
  bool EarlierPagesRemain();
  static bool IsAsStored(const Page& page, std::string_view encoded);

  Means means_;
  std::string row_prefix_;
  size_t page_bytes_;
  std::optional<PageSource> source_;
  Pages pages_;
  bool has_earlier_pages_ = false;
  size_t held_bytes_ = 0;
  std::forward_list<std::string> kept_;
};

}  // namespace cellar::embedded
