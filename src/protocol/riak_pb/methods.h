#pragma once

#include "protocol/riak_pb/call.h"

namespace cellar::riak_pb {

// The two that need no login.
constexpr uint8_t kAuthCode = 253;
constexpr uint8_t kStartTlsCode = 255;

struct Method {
  uint8_t code;
  uint8_t reply_code;
  std::string_view operation;  // Its name in metrics and logs.
  // Decodes the request, and adds the reply's fields to a frame that has been begun.
  Task<> (*answer)(const Call& call);
};

// Throws kUnsupported.
const Method& FindMethod(uint8_t code);
monitor::Operation& OperationOf(const Method& method);

}  // namespace cellar::riak_pb
