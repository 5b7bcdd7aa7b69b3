#include "service/bounded_increment.h"

#include <charconv>

#include "base/bytes.h"
#include "base/error.h"

namespace cellar {
namespace {

int64_t ReadCounter(const Cell& cell, bool decimal_text) {
  if (!decimal_text) return CounterOf(cell.column, cell.value);
  int64_t number = 0;
  const char* const last = cell.value.data() + cell.value.size();
  const auto [end, failure] = std::from_chars(cell.value.data(), last, number);
  if (failure == std::errc() && end == last) return number;
  throw Error(Code::kRefused, "cannot increment {}: its value {} is not a whole decimal number within 64 bits",
              Quoted(cell.column), Quoted(cell.value));
}

Decision Decide(const BoundedIncrement& increment, const std::vector<Cell>& current) {
  const int64_t before = current.empty() ? 0 : ReadCounter(current.front(), increment.decimal_text);
  int64_t after = 0;
  if (__builtin_add_overflow(before, increment.amount, &after) || after < increment.minimum.value_or(after) ||
      after > increment.maximum.value_or(after)) {
    return {{}, BigEndian(before)};
  }
  Decision decision{{}, BigEndian(after)};
  decision.changes.push_back({ChangeKind::kReplace, increment.column,
                              increment.decimal_text ? std::to_string(after) : BigEndian(after), std::nullopt,
                              increment.ttl_ms});
  return decision;
}

Digest FingerprintOf(const BoundedIncrement& increment) {
  Fingerprint request;
  request.Add("bounded increment").Add(increment.column.family).Add(increment.column.qualifier);
  request.Add(increment.amount).Add(increment.minimum).Add(increment.maximum);
  return request.Add(increment.decimal_text ? 1 : 0).Add(increment.ttl_ms).Finish();
}

}  // namespace

RowWrite BoundedWrite(std::string row, BoundedIncrement increment, std::optional<std::string_view> token) {
  if (increment.minimum && increment.maximum && *increment.minimum > *increment.maximum) {
    throw Error(Code::kInvalidArgument, "the minimum, {}, is above the maximum, {}", *increment.minimum,
                *increment.maximum);
  }
  Validate(Change{ChangeKind::kReplace, increment.column});
  RowWrite write{std::move(row)};
  if (token) write.token = Token::Parse(*token, FingerprintOf(increment));
  Decider decider;
  decider.columns.Add(increment.column.family, increment.column.qualifier);
  decider.function = std::bind_front(Decide, std::move(increment));
  write.decider = std::make_shared<const Decider>(std::move(decider));
  return write;
}

int64_t BoundedValue(const WriteResult& result) { return ReadBigEndian<int64_t>(result.reply); }

}  // namespace cellar
