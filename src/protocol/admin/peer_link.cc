#include "protocol/admin/peer_link.h"

#include "base/error.h"
#include "net/http_session.h"

namespace cellar::admin {
namespace {

constexpr std::chrono::seconds kPatience(15);

class PeerLink final : public sites::Link {
 public:
  PeerLink(net::ClientLoop& loop, const net::Address& peer, const net::Credentials& credentials)
      : session_(loop, peer, credentials, kPatience) {}

  Task<std::string> Call(std::string request) override {
    net::HttpReply reply = co_await session_.Ask("POST", "/replication", "application/x-protobuf", request);
    if (reply.status == 200) co_return std::move(reply.body);
    const std::string reason = Quoted(reply.body.substr(0, reply.body.find('\n')));
    if (reply.status >= 500) throw Error(Code::kUnavailable, "it answered {}: {}", reply.status, reason);
    const char* const advice = reply.status == 401 || reply.status == 403
                                   ? "log in with --peer-user or --peer-client-cert"
                               : reply.status == 413 ? "raise its --memory"
                                                     : "is that Cellar's admin port?";
    throw Error(Code::kRefused, "it answered {}: {}; {}", reply.status, reason, advice);
  }

  void Close() override { session_.Close(); }
  [[nodiscard]] bool is_closed() const override { return session_.is_closed(); }
  [[nodiscard]] std::string address() const override { return session_.server().text(); }

 private:
  net::HttpSession session_;
};

}  // namespace

std::shared_ptr<sites::Link> OpenPeerLink(net::ClientLoop& loop, const net::Address& peer,
                                          const net::Credentials& credentials) {
  return std::make_shared<PeerLink>(loop, peer, credentials);
}

}  // namespace cellar::admin
