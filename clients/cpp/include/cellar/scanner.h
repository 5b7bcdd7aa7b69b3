#pragma once

#include <cstddef>
#include <iterator>
#include <memory>

#include "cellar/reads.h"

namespace cellar::internal {
class Cursor;
}

namespace cellar::inline client {

// The rows of one scan, as an input range for one thread at a time. It holds a connection and a scanner on the server
// from begin() until its last batch is fetched or it is destroyed, and may outlive its Table and Client.
//
// begin() and ++ fetch rows. After a lost connection or an expired scanner they go on after the last row fetched, in a
// new snapshot, or else throw: the range never ends early.
class Scanner {
 public:
  class iterator {
   public:
    using iterator_concept = std::input_iterator_tag;
    using value_type = Row;
    using difference_type = std::ptrdiff_t;

    // The row may be moved from. It lasts until the next ++.
    Row& operator*() const;
    Row* operator->() const { return &**this; }
    iterator& operator++();
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t end) const;

   private:
    friend class Scanner;
    explicit iterator(internal::Cursor* cursor) : cursor_(cursor) {}

    internal::Cursor* cursor_;
  };

  Scanner(Scanner&& other) noexcept;
  Scanner& operator=(Scanner&& other) noexcept;
  ~Scanner();

  // Called again, after a break or an exception, it gives the first row not yet passed with ++.
  iterator begin();
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  friend class Table;
  explicit Scanner(std::unique_ptr<internal::Cursor> cursor);

  std::unique_ptr<internal::Cursor> cursor_;
};

}  // namespace cellar::inline client
