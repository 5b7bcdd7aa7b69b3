#pragma once

#include <cstdint>
#include <string_view>

#include "model/cell.h"

namespace cellar {

// The cells of one row that a filter chooses from, by family name, then qualifier, then newest first.
//
// Peek() and Charge() may throw in order to interrupt the reader, which then keeps its place. A cell is valid until
// the next move or interruption.
class CandidateCells {
 public:
  virtual ~CandidateCells() = default;

  // Null at the end of the row.
  virtual const CellView* Peek() = 0;
  // It differs between two cells of one pass exactly when their columns do.
  [[nodiscard]] virtual int64_t column_number() const = 0;

  // These need a cell from Peek(). They pass it, and the rest of its column or family.
  virtual void Pop() = 0;
  virtual void SkipColumn() = 0;
  virtual void SkipFamily() = 0;
  // Passes that cell and all others of its family before a greater qualifier.
  virtual void SkipTo(std::string_view qualifier) = 0;

  // Starts another pass over the same cells.
  virtual void Rewind() = 0;

  // Announces work that takes about as long as handling this many bytes.
  virtual void Charge(size_t bytes) = 0;
};

}  // namespace cellar
