#include "net/http_client.h"

#include "base/concurrency.h"
#include "net/http_session.h"

namespace cellar::net {
namespace {

// Its connection must end on the loop's thread.
Task<HttpReply> AskOnce(std::unique_ptr<HttpSession> given, std::string_view method, std::string_view target,
                        std::string_view body) {
  const std::unique_ptr<HttpSession> session = std::move(given);
  HttpReply reply = co_await session->Ask(method, target, "application/json", body);
  co_return reply;
}

}  // namespace

HttpReply Ask(const Address& server, const Credentials& credentials, std::string_view method, std::string_view target,
              std::string_view body, std::chrono::seconds patience) {
  ClientLoop loop("cellar-ask");
  auto session = std::make_unique<HttpSession>(loop, server, credentials, patience);
  return RunBlocking(RunOn(loop, AskOnce(std::move(session), method, target, body)));
}

}  // namespace cellar::net
