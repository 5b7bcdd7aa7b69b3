#pragma once

#include <string>
#include <string_view>

#include "engine/embedded/page.h"
#include "engine/embedded/page_source.h"

namespace cellar::embedded {

// Walks the stored cells of one row. Only Peek() reads pages, and it changes nothing when it throws Pause, so
// whatever is built on a cursor can stop at any Peek() and carry on in a later turn.
class RowCursor {
 public:
  // Over a row that is the one page given, which it borrows.
  void OpenOnlyPage(std::string_view page);
  // Over a row whose pages come from the source.
  void Open(std::string_view row_prefix);
  // The same, when the source is at the row's first page.
  void OpenAtSource(std::string_view row_prefix);
  // Lets go of the row's page. Call it before anything else moves the source, which may free that page.
  void Close();

  // A source serves for one turn. The cursor keeps its place in between, so both must read the same snapshot.
  void Attach(PageSource& source) { source_ = &source; }
  void Detach();

  // Null at the end of the row. The cell is valid until the cursor moves or is detached.
  const StoredCell* Peek() { return reader_.cell() ? reader_.cell() : Load(); }
  // Needs a cell from Peek().
  void Pop() {
    reader_.Advance();
    if (!reader_.cell()) LeavePage();
  }
  // Forwards only.
  void SkipTo(const Position& target);
  void Rewind();

  [[nodiscard]] size_t place_bytes() const {
    return row_prefix_.capacity() + next_key_.capacity() + next_position_.view().qualifier.size();
  }

 private:
  const StoredCell* Load();
  void EnterSourcePage();
  void LeavePage();
  void SeekLater(const Position& target);

  PageSource* source_ = nullptr;
  std::string row_prefix_;
  PageReader reader_;
  bool page_is_tail_ = false;
  // Set while the whole row is one page in memory.
  std::string_view only_page_;

  // Where to go on when `reader_` has no cell: the first page at or after `next_key_`, from `next_position_`.
  bool ended_ = true;
  std::string next_key_;
  OwnedPosition next_position_;
};

}  // namespace cellar::embedded
