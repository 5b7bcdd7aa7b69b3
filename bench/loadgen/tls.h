#pragma once

#include <openssl/types.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace cellar::bench {

// The client's side of TLS on a blocking socket. The server's certificate must come from the authority in `ca_file`.
class Tls {
 public:
  Tls(int socket, const std::string& ca_file);

  void Write(std::string_view bytes);

  // Returns zero if what came was not data, such as a session ticket.
  size_t Read(std::span<char> room);

  bool has_pending() const;

 private:
  std::unique_ptr<SSL, void (*)(SSL*)> session_;
};

}  // namespace cellar::bench
