#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cellar::internal {

// How one attempt failed. Session turns it into a retry or a public error.
struct Failure : std::runtime_error {
  enum Kind : uint8_t {
    // The attempt changed nothing.
    kBusy,
    kMistimed,  // The token's date is too far from the server's clock.
    kRefused,
    kDenied,
    kUnknownMethod,
    // If it was a write, it may have applied.
    kUnanswered,
    kServerFault,
  };

  Failure(Kind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}

  [[nodiscard]] bool may_pass() const { return kind == kBusy || kind == kMistimed || kind == kUnanswered; }
  [[nodiscard]] bool may_have_applied() const { return kind == kUnanswered || kind == kServerFault; }

  Kind kind;
};

}  // namespace cellar::internal
