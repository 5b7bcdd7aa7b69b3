#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "net/credentials.h"

namespace cellar::net {

struct HttpReply {
  int status = 0;
  std::string body;
};

// Makes one request and blocks until it is answered. Any body is sent as JSON. Throws kUnavailable if it cannot
// connect, and kOutcomeUnknown if no answer comes.
HttpReply Ask(const Address& server, const Credentials& credentials, std::string_view method, std::string_view target,
              std::string_view body = {}, std::chrono::seconds patience = std::chrono::seconds(30));

}  // namespace cellar::net
