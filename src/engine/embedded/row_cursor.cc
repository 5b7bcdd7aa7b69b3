#include "engine/embedded/row_cursor.h"

#include "engine/embedded/keys.h"

namespace cellar::embedded {

void RowCursor::OpenOnlyPage(std::string_view page) {
  only_page_ = page;
  page_is_tail_ = true;
  Rewind();
}

void RowCursor::Open(std::string_view row_prefix) {
  row_prefix_.assign(row_prefix);
  only_page_ = {};
  Rewind();
}

void RowCursor::OpenAtSource(std::string_view row_prefix) {
  row_prefix_.assign(row_prefix);
  EnterSourcePage();
}

void RowCursor::Close() {
  reader_ = {};
  only_page_ = {};
  ended_ = true;
}

void RowCursor::Detach() {
  if (const StoredCell* cell = reader_.cell()) {
    ended_ = false;
    next_key_ = PageKey(row_prefix_, *cell);
    next_position_ = OwnedPosition(*cell);
  }
  reader_ = {};
  only_page_ = {};
  source_ = nullptr;
}

void RowCursor::SkipTo(const Position& target) {
  while (reader_.cell() && *reader_.cell() < target) Pop();
  if (!reader_.cell() && !ended_) SeekLater(target);
}

void RowCursor::Rewind() {
  ended_ = !only_page_.empty();
  if (ended_) {
    reader_ = PageReader(only_page_);
  } else {
    reader_ = {};
    next_key_ = row_prefix_;
    next_position_ = {};
  }
}

const StoredCell* RowCursor::Load() {
  while (!reader_.cell() && !ended_) {
    source_->effort().PauseIfSpent();
    if (!source_->Seek(next_key_) || !source_->key().starts_with(row_prefix_)) {
      ended_ = true;
      break;
    }
    const OwnedPosition target = std::move(next_position_);
    EnterSourcePage();
    SkipTo(target.view());
  }
  return reader_.cell();
}

void RowCursor::EnterSourcePage() {
  const std::string_view page = source_->page();
  page_is_tail_ = source_->key().size() == row_prefix_.size() + 1;
  only_page_ = page_is_tail_ && !HasEarlierPages(page) ? page : std::string_view();
  reader_ = PageReader(page);
  if (!reader_.cell()) LeavePage();
}

void RowCursor::LeavePage() {
  ended_ = page_is_tail_;
  if (ended_) return;
  next_key_.assign(source_->key()).push_back('\0');
  next_position_ = {};
}

void RowCursor::SeekLater(const Position& target) {
  if (target <= next_position_.view()) return;
  next_position_ = OwnedPosition(target);
  if (std::string key = PageKey(row_prefix_, target); key > next_key_) next_key_ = std::move(key);
}

}  // namespace cellar::embedded
