// The frames of Riak's protobuf API: a length, a code and a message.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "loadgen/thrift/big_endian.h"

namespace cellar::bench::riak {

inline constexpr size_t kLengthBytes = 4;

inline std::string Frame(char code, std::string_view message = {}) {
  std::string frame = std::string(kLengthBytes, '\0') + code;
  frame.append(message);
  thrift::StoreBigEndian(frame.size() - kLengthBytes, std::span(frame).first(kLengthBytes));
  return frame;
}

inline std::string_view MessageIn(std::string_view frame, char expected_code) {
  frame.remove_prefix(kLengthBytes);
  if (frame.starts_with(expected_code)) return frame.substr(1);
  throw std::runtime_error(fmt::format("the server answered {:?}", frame.substr(0, 200)));
}

}  // namespace cellar::bench::riak
