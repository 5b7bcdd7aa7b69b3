#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loadgen/posix.h"
#include "loadgen/tls.h"

namespace cellar::bench {

// How long a server may keep us waiting before the run fails.
inline constexpr std::chrono::seconds kStallLimit{60};

// Returns the size of the reply that starts with `received`, or nothing if that cannot be told yet.
using Framing = std::optional<size_t> (*)(std::string_view received);

// A TCP connection with at most one call in flight. The socket blocks: the server reads a whole request before it
// answers, so sending cannot deadlock, and a call usually costs one send and one recv.
class Connection {
 public:
  Connection(const std::string& endpoint, Framing framing);

  int descriptor() const { return socket_.get(); }

  // Does nothing if `ca_file` is empty.
  void StartTls(const std::string& ca_file);

  void Send(std::string_view request);

  // Reads once, and returns the reply if that completed it. It stays valid until the next read.
  std::optional<std::string_view> Receive();

  std::string_view AwaitReply();

  // Sends a request and waits for its reply.
  std::string_view Call(std::string_view request);

 private:
  void ReadSome();

  FileDescriptor socket_;
  std::optional<Tls> tls_;
  Framing framing_;
  std::vector<char> buffer_ = std::vector<char>(4096);
  size_t received_bytes_ = 0;
};

}  // namespace cellar::bench
