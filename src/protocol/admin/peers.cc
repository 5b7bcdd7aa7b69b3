// The routes of replication.

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "protocol/admin/handlers.h"

namespace cellar::admin {
namespace {

namespace json = boost::json;

json::value OrNull(const std::string& text) { return text.empty() ? json::value() : json::value(text); }

}  // namespace

Task<> GetSites(const Call& call) {
  const sites::SiteStatus status = co_await call.services.site.Status();
  json::array peers;
  for (const sites::PeerStatus& peer : status.peers) {
    peers.push_back({{"id", OrNull(peer.id)},
                     {"name", OrNull(peer.name)},
                     {"address", OrNull(peer.address)},
                     {"state", NameOf(peer.state)},
                     {"lag_seconds", peer.lag_seconds ? json::value(*peer.lag_seconds) : json::value()},
                     {"queued_keys", peer.queued_keys},
                     {"problem", OrNull(peer.problem)}});
  }
  call.SetJson({{"site", OrNull(status.name)},
                {"id", status.id},
                {"uncollected_keys", status.uncollected_keys},
                {"peers", std::move(peers)}});
}

Task<> RetireSite(const Call& call) {
  co_await call.services.site.Retire(call.name);
  call.response.status = 204;
}

Task<> AnswerPeer(const Call& call) {
  const std::string_view body = co_await call.ReadBody();
  std::string request(body);
  const std::string reply = co_await call.services.site.Answer(std::move(request));
  // A poll is meant to wait, and would be logged as slow.
  call.request.record->Dismiss();
  call.SetContentType("application/x-protobuf");
  call.response.body.Append(reply);
}

}  // namespace cellar::admin
