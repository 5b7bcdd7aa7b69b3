#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "net/client_loop.h"
#include "net/http_client.h"

namespace cellar::net {

// Makes HTTP requests of one server, on connections that it keeps open. Only the loop's thread may use it.
class HttpSession {
 public:
  // A request fails once no byte has moved for `patience`.
  HttpSession(ClientLoop& loop, Address server, Credentials credentials, std::chrono::seconds patience);

  // Several may be under way. Throws kUnavailable if it cannot connect, and kOutcomeUnknown if no answer comes.
  Task<HttpReply> Ask(std::string_view method, std::string_view target, std::string_view content_type,
                      std::string_view body);
  // Fails the requests under way, and all later ones.
  void Close();

  [[nodiscard]] bool is_closed() const { return is_closed_; }
  [[nodiscard]] const Address& server() const { return server_; }

 private:
  class Line;

  ClientLoop& loop_;
  Address server_;
  Credentials credentials_;
  std::chrono::seconds patience_;
  std::vector<std::shared_ptr<Line>> idle_;
  std::list<std::shared_ptr<Line>> busy_;
  bool is_closed_ = false;
};

}  // namespace cellar::net
