#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "model/table_name.h"
#include "model/write.h"

namespace cellar {

// One attempt at a write that carries a token: the rules, for every engine. An engine looks up the token's record and
// offers it to Replay(). If there is no answer, it makes the write and stores Record() atomically with it.
class TokenUse {
 public:
  // Throws kTokenExpired or kTokenFromFuture.
  TokenUse(const Token& token, const TableName& table, std::string_view row, Timestamp now,
           std::chrono::milliseconds window);

  // The first attempt's answer. Empty if the record no longer counts. Throws kTokenReused or kCorruption.
  [[nodiscard]] std::optional<WriteResult> Replay(std::string_view record) const;
  [[nodiscard]] std::string Record(const WriteResult& result) const;

  [[nodiscard]] Timestamp expires_at() const { return expires_at_; }

  // Whether a whole window has passed since the first attempt, by both the client's clock and the server's.
  static bool IsExpired(std::string_view record, Timestamp now);

 private:
  Digest request_;
  bool is_timed_;
  Timestamp now_;
  Timestamp expires_at_;
};

}  // namespace cellar
