#pragma once

#include <vector>

#include "model/filter/filter.h"
#include "model/filter/key_set.h"
#include "model/filter/stage.h"

// Each of these borrows what it is given by reference or by plain pointer.
namespace cellar::filters {

// The stages for a whole filter. Adds what they take to `cost`.
StagePointer BuildStages(const Filter& filter, bool reversed, Cost& cost);

// row_stages.cc. A key must be in the set, and pass the test if there is one.
StagePointer RowKeyStage(KeySet keys, const Comparison* test, bool reversed);
StagePointer StageOf(const Page& page);
StagePointer StageOf(const RandomRow& random);

// cell_stages.cc. Likewise for a qualifier.
StagePointer QualifierStage(KeySet qualifiers, const Comparison* test);
StagePointer StageOf(const Family& family);
StagePointer StageOf(const Value& value);
StagePointer StageOf(const ColumnValue& test);
StagePointer StageOf(const Timestamps& list);
StagePointer StageOf(const KeyOnly& key_only);
StagePointer StageOf(const FirstKeyOnly& first);
StagePointer StageOf(const ColumnPagination& columns);

// lookup_stages.cc.
StagePointer StageOf(const SingleColumnValue& test);
StagePointer StageOf(const DependentColumn& test);

// combining_stages.cc.
StagePointer AndStage(std::vector<StagePointer> members);
StagePointer OrStage(std::vector<StagePointer> members);
StagePointer WhileStage(StagePointer operand);

// skip_stage.cc. `cost` is the operand's. A SKIP judges by all of a row's candidates, whichever reach it. So if the
// operand has a memory, this adds to `taps` a stage that keeps everything and must be offered every candidate first.
StagePointer SkipStage(StagePointer operand, const Cost& cost, std::vector<StagePointer>& taps);

}  // namespace cellar::filters
