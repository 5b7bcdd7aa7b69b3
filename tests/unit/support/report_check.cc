#include "support/report_check.h"

#include <fmt/core.h>

namespace cellar::test {

void ReportCheck::NoteBook(Place& place, const MemoryEngine::Commit& commit) {
  const sites::pb::Book book = BookIn(commit.changes.front().value);
  seen_at_.try_emplace({sites::IdOf(book), book.history().tick()}, place.disk.seen);
  for (const sites::pb::Member& member : book.members()) {
    for (const auto& [row, clock] : seen_at_[{member.id(), member.report().at().tick()}]) {
      if (!fault_.empty() || place.disk.seen[row].Covers(clock)) continue;
      fault_ = fmt::format("s{} has report {} of {} before its change of {}", place.number, member.report().at().tick(),
                           member.name(), Quoted(row));
    }
  }
}

}  // namespace cellar::test
