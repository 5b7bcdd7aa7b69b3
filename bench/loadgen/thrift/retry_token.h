#pragma once

#include <fmt/core.h>

#include <chrono>
#include <string>

#include "loadgen/options.h"
#include "loadgen/random.h"
#include "loadgen/rows.h"
#include "loadgen/thrift/call_builder.h"

namespace cellar::bench::thrift {

// A timed token in a mutation's attributes, if the options ask for one.
class RetryToken {
 public:
  RetryToken() = default;

  RetryToken(CallBuilder& builder, int16_t attributes_id, const Options& options) {
    if (!options.tokens) return;
    slot_ =
        builder.MapOfOne(attributes_id, "cellar.token", fmt::format("t1.{0:0{1}}.{0:0{2}}", 0, kTimeDigits, kIdBytes));
  }

  void Renew(std::string& call, Random& random) const {
    if (slot_.size == 0) return;
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    // The dot takes the place of a row key's kind.
    SetRowNumber(slot_.In(call).subspan(2, 1 + kTimeDigits), now / std::chrono::milliseconds(1));
    random.Fill(slot_.In(call).last(kIdBytes));
  }

 private:
  static constexpr size_t kTimeDigits = 13;
  static constexpr size_t kIdBytes = 32;

  Slot slot_;
};

}  // namespace cellar::bench::thrift
