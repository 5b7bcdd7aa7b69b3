#pragma once

#include <exception>
#include <optional>
#include <string_view>

#include "base/error.h"

namespace cellar::hbase {

// A call's failure that may pass. Any other Error is final, and means that the call changed nothing.
class Setback : public Error {
 public:
  enum class Kind : uint8_t {
    kBusy,         // It was not run.
    kMisplaced,    // It was not run, and the server may be the wrong one.
    kInterrupted,  // It may have run, and the server may be the wrong one.
    kUnexplained,  // The same, but the request itself may be to blame, so it is not worth many tries.
  };

  // The reason is logged. What may quote a row, as HBase's own messages do, belongs in the detail that follows it.
  Setback(Kind kind, std::string_view reason, std::string_view detail = {})
      : Error(Code::kUnavailable, "{}{}", Public(reason), detail), kind_(kind), reason_bytes_(reason.size()) {}

  // The final failure that this has led to.
  [[nodiscard]] Error Causing(Code code, std::string_view outcome) const;

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool may_have_run() const { return kind_ >= Kind::kInterrupted; }

 private:
  Kind kind_;
  size_t reason_bytes_;
};

// A reply that was thrown away as it arrived.
class OversizedReply : public Error {
 public:
  OversizedReply(size_t bytes, size_t limit)
      : Error(Code::kTooLarge,
              "the cells to be read take {} bytes, over the limit of {}; name fewer columns or raise --memory", bytes,
              limit),
        bytes_(bytes) {}

  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  size_t bytes_;
};

// A Setback or an Error, for a Java exception's class and its message or stack trace.
std::exception_ptr FailureOf(std::string_view java_class, std::string_view text);

// Absent if the failure is of another class.
std::optional<Error> ErrorIn(const std::exception_ptr& failure);

[[noreturn]] void ThrowMalformedReply(std::string_view what);

}  // namespace cellar::hbase
