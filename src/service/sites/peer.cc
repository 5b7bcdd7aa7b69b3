#include "service/sites/peer.h"

#include <algorithm>

#include "base/error.h"

namespace cellar::sites {

Task<pb::Reply> Exchange(Link& link, pb::Request request) {
  request.set_version(kProtocolVersion);
  std::string bytes = request.SerializeAsString();
  request = {};
  bytes = co_await link.Call(std::move(bytes));
  pb::Reply reply;
  if (!reply.ParseFromString(bytes)) throw Error(Code::kRefused, "the reply is not that of a Cellar site");
  if (reply.is_busy()) throw Busy(reply.refusal());
  if (!reply.refusal().empty()) throw Error(Code::kRefused, "{}", reply.refusal());
  co_return reply;
}

void Peer::Attach(std::shared_ptr<Link> link, uint64_t epoch) {
  epoch_ = epoch;
  if (std::ranges::count(links_, link) != 0) return;
  const auto place = link->address().empty() ? std::ranges::find(links_, "", &Link::address) : links_.begin();
  links_.insert(place, std::move(link));
  membership_.changed.Notify();
}

void Peer::Detach(const Link& link) {
  std::erase_if(links_, [&link](const std::shared_ptr<Link>& each) { return each.get() == &link; });
}

pb::Request Peer::NewRequest() const { return RequestTo(membership_.book(), id_); }

Task<pb::Reply> Peer::Call(pb::Request request) {
  // After an outage a shared store may be an older one.
  if (!membership_.is_standing_known()) co_await membership_.Refresh();
  if (request.run() != RunOf(membership_.book())) throw Busy("the site has started anew");
  if (links_.empty()) throw Busy("there is no link to the site");
  const std::shared_ptr<Link> link = links_.front();
  try {
    pb::Reply reply = co_await Exchange(*link, std::move(request));
    co_return reply;
  } catch (const Busy&) {
    throw;
  } catch (const Error&) {
    Detach(*link);
    throw;
  }
}

}  // namespace cellar::sites
