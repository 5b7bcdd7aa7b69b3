#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/connection.h"
#include "net/login_watch.h"

namespace cellar {
struct Services;
}

namespace cellar::fuzz {

// The real services on an embedded engine, with connections that are only strings. It has the tables `t` and `off`,
// and the bucket types of the recordings.
class TestServer {
 public:
  using Protocol = Task<> (*)(net::Connection&, Services&, net::LoginWatch&);

  TestServer();
  ~TestServer();

  // Puts back the schemas. Rows and keys stay for some inputs, as a new store costs as much as many of those.
  void Tidy();

  // The replies to a connection that brings these bytes, `piece_bytes` at a time unless that is zero. No request may
  // fail by the server's fault, and no memory may stay leased.
  std::string Converse(Protocol protocol, std::string_view requests, size_t piece_bytes);

 private:
  class Instance;

  std::unique_ptr<Instance> instance_;
  size_t inputs_ = 0;
};

}  // namespace cellar::fuzz
