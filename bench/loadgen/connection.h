#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loadgen/posix.h"
#include "loadgen/workload.h"

namespace cellar::bench {

// How long a server may keep us waiting before the run fails.
inline constexpr std::chrono::seconds kStallLimit{60};

// A TCP connection with at most one call in flight. The socket blocks: the server reads a whole request before it
// answers, so sending cannot deadlock, and a call usually costs one send and one recv.
class Connection {
 public:
  Connection(const std::string& endpoint, Framing framing);

  int descriptor() const { return socket_.get(); }

  void Send(std::string_view request);

  // Reads once, and returns the reply if that completed it. It stays valid until the next read.
  std::optional<std::string_view> Receive();

  std::string_view AwaitReply();

  // Sends a request and waits for its reply.
  std::string_view Call(std::string_view request);

 private:
  FileDescriptor socket_;
  Framing framing_;
  std::vector<char> buffer_ = std::vector<char>(4096);
  size_t received_bytes_ = 0;
};

}  // namespace cellar::bench
