#pragma once

#include <span>

#include "model/read.h"
#include "model/table_name.h"
#include "model/write.h"

// What every engine tells the monitor of its calls.
namespace cellar {

void NoteReads(const TableName& table, std::span<const Get> gets);
void NoteWrites(const TableName& table, std::span<const RowWrite> writes, std::span<const WriteResult> results);

}  // namespace cellar
