#include "model/filter/key_set.h"

#include <algorithm>

#include "base/bytes.h"
#include "model/filter/pattern.h"

namespace cellar {
namespace {

bool EndsBefore(const KeyRange& left, const KeyRange& right) {
  return !left.high.empty() && (right.high.empty() || left.high < right.high);
}

// The keys that stand in that relation to the keys of a range.
KeySet Around(const KeyRange& equal, Comparison::Op op) {
  using Op = Comparison::Op;
  std::vector<KeyRange> ranges;
  if ((op == Op::kLess || op == Op::kLessOrEqual || op == Op::kNotEqual) && !equal.low.empty()) {
    ranges.push_back({{}, equal.low});
  }
  if (op == Op::kLessOrEqual || op == Op::kEqual || op == Op::kGreaterOrEqual) ranges.push_back(equal);
  if ((op == Op::kGreater || op == Op::kGreaterOrEqual || op == Op::kNotEqual) && !equal.high.empty()) {
    ranges.push_back({equal.high, {}});
  }
  return KeySet(std::move(ranges));
}

}  // namespace

KeySet::KeySet(std::vector<KeyRange> ranges) {
  std::ranges::sort(ranges, {}, &KeyRange::low);
  for (KeyRange& range : ranges) {
    if (range.empty()) continue;
    if (ranges_.empty() || (!ranges_.back().high.empty() && ranges_.back().high < range.low)) {
      ranges_.push_back(std::move(range));
    } else if (EndsBefore(ranges_.back(), range)) {
      ranges_.back().high = std::move(range.high);
    }
  }
}

KeySet KeySet::OfIntervals(const std::vector<filters::Interval>& intervals) {
  const auto bound = [](const std::string& key, bool after) { return after && !key.empty() ? key + '\0' : key; };
  std::vector<KeyRange> ranges;
  ranges.reserve(intervals.size());
  for (const filters::Interval& each : intervals) {
    ranges.push_back({bound(each.low, !each.low_inclusive), bound(each.high, each.high_inclusive)});
  }
  return KeySet(std::move(ranges));
}

KeySet KeySet::OfPrefixes(const std::vector<std::string>& prefixes) {
  std::vector<KeyRange> ranges;
  ranges.reserve(prefixes.size());
  for (const std::string& prefix : prefixes) ranges.push_back({prefix, PrefixEnd(prefix)});
  return KeySet(std::move(ranges));
}

KeySet KeySet::Covering(const Comparison& test) {
  if (test.kind == Comparison::Kind::kBinary) return Around({test.operand, test.operand + '\0'}, test.op);
  if (test.kind == Comparison::Kind::kBinaryPrefix) return Around({test.operand, PrefixEnd(test.operand)}, test.op);
  if (test.pattern && test.op == Comparison::Op::kEqual) return OfPrefixes({test.pattern->required_prefix()});
  return All();
}

KeySet KeySet::Intersection(const KeySet& other) const {
  std::vector<KeyRange> overlaps;
  auto mine = ranges_.begin();
  auto theirs = other.ranges_.begin();
  while (mine != ranges_.end() && theirs != other.ranges_.end()) {
    auto& first_to_end = EndsBefore(*mine, *theirs) ? mine : theirs;
    KeyRange overlap{std::max(mine->low, theirs->low), first_to_end->high};
    if (!overlap.empty()) overlaps.push_back(std::move(overlap));
    ++first_to_end;
  }
  KeySet common;
  common.ranges_ = std::move(overlaps);
  return common;
}

const KeyRange* KeySet::Find(std::string_view key, bool reversed) const {
  const auto after = std::ranges::partition_point(ranges_, [&](const KeyRange& range) { return range.low <= key; });
  const KeyRange* before = after == ranges_.begin() ? nullptr : &*std::prev(after);
  if (reversed || (before && Contains(*before, key))) return before;
  return after == ranges_.end() ? nullptr : &*after;
}

}  // namespace cellar
