#pragma once

#include <map>
#include <string>

#include "cellar/client.h"
#include "channel.h"

namespace cellar::internal {

struct Token {
  std::string text;
  Clock::time_point expiry;
};

// A channel, and what its server has said about itself. For one thread at a time. Calls throw Failure.
class Connection : public Channel {
 public:
  Connection(size_t server_index, const ClientOptions& options, SSL_CTX* tls);

  // Asks who the server is and what its clock says, unless it was asked lately. Must precede the rest.
  void Greet(const ClientOptions& options);

  [[nodiscard]] size_t server_index() const { return server_index_; }
  [[nodiscard]] const ServerInfo& info() const { return info_; }

  bool TakesTokens(const std::string& table);
  // Dated by the server's clock, so this machine's may be wrong.
  Token NewToken();
  // For when a refusal may mean that the server's clock or the table has changed.
  void ForgetGreeting() { greeted_at_.reset(); }

 private:
  void LogIn(const ClientOptions& options);
  void GreetHBase();

  size_t server_index_;
  ServerInfo info_;
  std::optional<Clock::time_point> greeted_at_;
  std::chrono::milliseconds server_time_at_greeting_{};
  std::chrono::milliseconds token_window_{};
  bool offers_tokens_ = false;
  std::map<std::string, bool> takes_tokens_;
  std::string random_id_;
  uint64_t tokens_made_ = 0;
};

}  // namespace cellar::internal
