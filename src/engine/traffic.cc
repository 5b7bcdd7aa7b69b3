#include "engine/traffic.h"

#include "monitor/hot_rows.h"
#include "monitor/outcomes.h"

namespace cellar {

void NoteReads(const TableName& table, std::span<const Get> gets) {
  for (const Get& get : gets) monitor::NoteRow(table.text(), get.row, monitor::RowAccess::kRead);
}

void NoteWrites(const TableName& table, std::span<const RowWrite> writes, std::span<const WriteResult> results) {
  for (size_t i = 0; i < results.size(); ++i) {
    const RowWrite& write = writes[i];
    const WriteResult& result = results[i];
    monitor::NoteRow(table.text(), write.row, monitor::RowAccess::kWrite);
    if (result.replayed) {
      monitor::token_replays.Add();
    } else if (!result.applied && !result.failure && (write.condition || write.decider) && !table.is_internal()) {
      // In Cellar's own tables, only the caller knows why it changed nothing.
      monitor::failed_conditions.Add();
    }
  }
}

}  // namespace cellar
