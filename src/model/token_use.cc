#include "model/token_use.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/field_reader.h"

// Numbers are big-endian. This is stored: never reorder it.
//
//   record := expires_at:i64 request:16 applied:u8 reply:sized cell*
//   cell   := family:sized qualifier:sized timestamp:i64 value:sized
//   sized  := length:u32 bytes
namespace cellar {
namespace {

void AppendSized(std::string& out, std::string_view bytes) {
  AppendBigEndian(out, static_cast<uint32_t>(bytes.size()));
  out += bytes;
}

[[noreturn]] void ThrowDamaged() { throw Error(Code::kCorruption, "the record of a retry token is damaged"); }
using Fields = FieldReader<ThrowDamaged>;

}  // namespace

TokenUse::TokenUse(const Token& token, const TableName& table, std::string_view row, Timestamp now,
                   std::chrono::milliseconds window)
    : request_(Fingerprint().Add(token.fingerprint).Add(table.text()).Add(row).Finish()),
      is_timed_(token.first_attempt.has_value()),
      now_(now) {
  const Timestamp first_attempt = token.first_attempt.value_or(now);
  if (first_attempt < now - window.count()) {
    throw Error(Code::kTokenExpired,
                "the retry token is {} ms old by the server's clock, and the window is {} ms; an earlier attempt may "
                "have been applied",
                now - first_attempt, window.count());
  }
  if (first_attempt > now + window.count()) {
    throw Error(Code::kTokenFromFuture,
                "the retry token is dated {} ms after the server's clock, and the window is {} ms; correct the clock "
                "that is wrong",
                first_attempt - now, window.count());
  }
  expires_at_ = std::max(first_attempt, now) + window.count();
}

std::optional<WriteResult> TokenUse::Replay(std::string_view record) const {
  if (Fields::TakeNumber<Timestamp>(record) < now_ && !is_timed_) return std::nullopt;
  if (Fields::Take(record, request_.size()) != BytesOf(request_)) {
    throw Error(Code::kTokenReused, "the retry token was used for another request; give each write its own");
  }
  WriteResult result;
  result.replayed = true;
  result.applied = Fields::TakeNumber<uint8_t>(record) != 0;
  result.reply = Fields::TakeSized<uint32_t>(record);
  while (!record.empty()) {
    Cell& cell = result.cells.emplace_back();
    cell.column.family = Fields::TakeSized<uint32_t>(record);
    cell.column.qualifier = Fields::TakeSized<uint32_t>(record);
    cell.timestamp = Fields::TakeNumber<Timestamp>(record);
    cell.value = Fields::TakeSized<uint32_t>(record);
  }
  return result;
}

std::string TokenUse::Record(const WriteResult& result) const {
  constexpr size_t kUsualBytes = 96;
  std::string record;
  record.reserve(kUsualBytes);
  AppendBigEndian(record, expires_at_);
  record += BytesOf(request_);
  record += static_cast<char>(result.applied);
  AppendSized(record, result.reply);
  for (const Cell& cell : result.cells) {
    AppendSized(record, cell.column.family);
    AppendSized(record, cell.column.qualifier);
    AppendBigEndian(record, cell.timestamp);
    AppendSized(record, cell.value);
  }
  return record;
}

bool TokenUse::IsExpired(std::string_view record, Timestamp now) { return Fields::TakeNumber<Timestamp>(record) < now; }

}  // namespace cellar
