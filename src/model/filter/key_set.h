#pragma once

#include <string_view>
#include <vector>

#include "model/filter/filter.h"
#include "model/read.h"

namespace cellar {

// A set of row keys or of qualifiers, as sorted ranges that do not touch.
class KeySet {
 public:
  KeySet() = default;
  // The ranges may come in any order, overlap or be empty.
  explicit KeySet(std::vector<KeyRange> ranges);

  static KeySet All() { return KeySet({KeyRange{}}); }
  static KeySet OfIntervals(const std::vector<filters::Interval>& intervals);
  static KeySet OfPrefixes(const std::vector<std::string>& prefixes);
  // Has every key that passes, and for some kinds of comparison others too.
  static KeySet Covering(const Comparison& test);

  [[nodiscard]] KeySet Intersection(const KeySet& other) const;

  // The range that has the key, or else the nearest after it, or in reverse before it. Null if there is none.
  [[nodiscard]] const KeyRange* Find(std::string_view key, bool reversed = false) const;
  [[nodiscard]] const std::vector<KeyRange>& ranges() const { return ranges_; }

 private:
  std::vector<KeyRange> ranges_;
};

inline bool Contains(const KeyRange& range, std::string_view key) {
  return key >= range.low && (range.high.empty() || key < range.high);
}

}  // namespace cellar
