#include "engine/embedded/forgotten_times.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"

// Stored as (first:i64 last:i64)*, big-endian.
namespace cellar::embedded {
namespace {

constexpr size_t kSpansMax = 16;
constexpr size_t kSpanBytes = 2 * sizeof(Timestamp);

}  // namespace

ForgottenTimes::ForgottenTimes(std::string_view encoded) {
  if (encoded.size() % kSpanBytes != 0) throw Error(Code::kCorruption, "the list of expired retry tokens is damaged");
  for (; !encoded.empty(); encoded.remove_prefix(kSpanBytes)) {
    spans_.push_back({ReadBigEndian<Timestamp>(encoded), ReadBigEndian<Timestamp>(encoded.substr(sizeof(Timestamp)))});
  }
}

void ForgottenTimes::Add(Timestamp first, Timestamp last) {
  spans_.insert(std::ranges::upper_bound(spans_, first, {}, &Span::first), {first, last});
  const auto gap_after = [](auto span) { return std::next(span)->first - span->last; };
  while (spans_.size() > 1) {
    auto closest = spans_.begin();
    for (auto span = closest; std::next(span) != spans_.end(); ++span) {
      if (gap_after(span) < gap_after(closest)) closest = span;
    }
    if (gap_after(closest) > 0 && spans_.size() <= kSpansMax) return;
    closest->last = std::max(closest->last, std::next(closest)->last);
    spans_.erase(std::next(closest));
  }
}

bool ForgottenTimes::Contains(Timestamp time) const {
  const auto span = std::ranges::lower_bound(spans_, time, {}, &Span::last);
  return span != spans_.end() && span->first <= time;
}

std::string ForgottenTimes::Encode() const {
  std::string encoded;
  for (const Span& span : spans_) {
    AppendBigEndian(encoded, span.first);
    AppendBigEndian(encoded, span.last);
  }
  return encoded;
}

}  // namespace cellar::embedded
