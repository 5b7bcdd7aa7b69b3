#include "model/write.h"

#include "base/bytes.h"
#include "base/error.h"
#include "model/limits.h"

namespace cellar {
namespace {

// The numbers of the enums thereby become part of what is stored, for as long as a token lasts.
void AddWrite(const RowWrite& write, Fingerprint& request) {
  request.Add(write.row).Add(write.returns_cells ? 1 : 0).Add(std::ssize(write.changes));
  for (const Change& change : write.changes) {
    request.Add(static_cast<int64_t>(change.kind)).Add(change.column.family).Add(change.column.qualifier);
    request.Add(change.value).Add(change.timestamp).Add(change.ttl_ms);
  }
  request.Add(write.condition ? 1 : 0);
  if (const std::optional<Condition>& condition = write.condition) {
    request.Add(condition->column.family).Add(condition->column.qualifier);
    request.Add(static_cast<int64_t>(condition->op)).Add(condition->given);
  }
}

}  // namespace

bool Satisfies(CompareOp op, int comparison) {
  switch (op) {
    case CompareOp::kLess:
      return comparison < 0;
    case CompareOp::kLessOrEqual:
      return comparison <= 0;
    case CompareOp::kEqual:
      return comparison == 0;
    case CompareOp::kNotEqual:
      return comparison != 0;
    case CompareOp::kGreaterOrEqual:
      return comparison >= 0;
    case CompareOp::kGreater:
      return comparison > 0;
  }
  return false;
}

bool Condition::Holds(std::optional<std::string_view> stored) const {
  // HBase's clients send an empty value to mean "absent".
  if (given.empty()) return (op == CompareOp::kNotEqual) == (stored && !stored->empty());
  return stored && Satisfies(op, given.compare(*stored));
}

std::optional<int64_t> CellTtl(const std::map<std::string, std::string>& attributes) {
  const auto entry = attributes.find("_ttl");
  if (entry == attributes.end()) return std::nullopt;
  if (entry->second.size() != sizeof(int64_t)) {
    throw Error(Code::kInvalidArgument,
                "the _ttl attribute is {} bytes; it must be 8 bytes of milliseconds, big-endian", entry->second.size());
  }
  const auto ttl_ms = ReadBigEndian<int64_t>(entry->second);
  if (ttl_ms == kEndOfTime) return std::nullopt;
  return std::max<int64_t>(ttl_ms, 0);
}

void AttachToken(std::optional<std::string_view> text, std::span<RowWrite> writes) {
  if (!text) return;
  Fingerprint request;
  for (const RowWrite& write : writes) AddWrite(write, request);
  const Token token = Token::Parse(*text, request.Finish());
  int64_t index = 0;
  for (RowWrite& write : writes) {
    write.token = token.ForRow(index++);
    write.failure_ends_batch |= writes.size() > 1;
  }
}

int64_t CounterOf(const Column& column, std::string_view value) {
  if (value.size() != sizeof(int64_t)) {
    throw Error(Code::kRefused, "cannot increment {}: its value is {} bytes, and a counter has 8", Quoted(column),
                value.size());
  }
  return ReadBigEndian<int64_t>(value);
}

std::string Incremented(const Column& column, std::optional<std::string_view> counter, std::string_view amount) {
  const auto before = static_cast<uint64_t>(counter ? CounterOf(column, *counter) : 0);
  return BigEndian(before + ReadBigEndian<uint64_t>(amount));
}

void ValidateValueSize(const Column& column, size_t bytes) {
  if (bytes > kValueBytesMax) {
    throw Error(Code::kTooLarge, "the value of {} is {} bytes, over the limit of {}", Quoted(column), bytes,
                kValueBytesMax);
  }
}

void Validate(const Change& change) {
  if (change.timestamp) ValidateTimestamp(*change.timestamp);
  if (change.kind == ChangeKind::kDeleteFamilyVersion && !change.timestamp) {
    throw Error(Code::kInvalidArgument, "deleting a version of family {} needs a timestamp",
                Quoted(change.column.family));
  }
  if (change.kind != ChangeKind::kDeleteRow && change.column.family.empty()) {
    throw Error(Code::kInvalidArgument, "column {} names no family", Quoted(change.column));
  }
  if (change.column.qualifier.size() > kQualifierBytesMax) {
    throw Error(Code::kTooLarge, "a qualifier in family {} is {} bytes, over the limit of {}",
                Quoted(change.column.family), change.column.qualifier.size(), kQualifierBytesMax);
  }
  ValidateValueSize(change.column, change.value.size());
}

void Validate(const RowWrite& write) {
  ValidateRowKey(write.row);
  for (const Change& change : write.changes) Validate(change);
}

std::string Quoted(const Column& column) { return Quoted(column.family + ':' + column.qualifier); }

}  // namespace cellar
