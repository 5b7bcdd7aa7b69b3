#include "service/sites/receiver.h"

#include "service/sites/comparison.h"
#include "service/sites/purge.h"
#include "service/sites/status.h"

namespace cellar::sites {
namespace {

const pb::Member& SenderOf(const pb::Book& book, const pb::Request& request) {
  const pb::Member* const member = FindMember(book, request.from());
  if (request.to() != IdOf(book)) throw Error(Code::kRefused, "another site answers at this address now");
  if (member && member->retired()) throw Error(Code::kRefused, "site {} has been retired", Quoted(member->name()));
  if (!member || !HasGreetedIn(*member, request.run())) throw Busy("the sites have not greeted each other");
  return *member;
}

Task<> AnswerHello(Membership& membership, const pb::Hello& hello, pb::Reply& reply) {
  if (hello.history().site() == 0) throw Error(Code::kInvalidArgument, "the hello names no site");
  ValidateSiteName(hello.name());
  const std::function<void(pb::Book&)> greet = [&](pb::Book& book) { *reply.mutable_welcome() = Greet(book, hello); };
  const bool is_starting = membership.is_starting();
  co_await membership.Change(greet);
  reply.mutable_welcome()->set_is_starting(is_starting);
}

Task<> TakeReports(Membership& membership, const pb::Request& request) {
  for (const pb::Member& member : request.members()) ValidateSiteName(member.name());
  const std::function<void(pb::Book&)> learn = [&](pb::Book& book) {
    SenderOf(book, request);
    if (request.compared_epoch() != book.epoch()) throw Busy("the site has a new epoch");
    if (!HasOwnPast(book, request.members())) throw Busy("the site may have been rolled back");
    Learn(book, request.members());
  };
  co_await membership.Change(learn);
}

}  // namespace

Task<> Receiver::Dispatch(pb::Request& request, pb::Reply& reply) {
  Membership& membership = context_.membership;
  if (request.version() != kProtocolVersion) {
    throw Error(Code::kRefused, "the sites speak versions {} and {} of the peer protocol; upgrade the older",
                request.version(), kProtocolVersion);
  }
  if (request.has_hello()) co_return co_await AnswerHello(membership, request.hello(), reply);
  co_await membership.Refresh();
  if (request.has_poll()) {
    RequireName(membership.book());
    co_return co_await switchboard_.AnswerPoll(std::move(*request.mutable_poll()), reply);
  }
  const pb::Member& sender = SenderOf(membership.book(), request);
  // In an earlier epoch it may have had keys that it now lacks, and they would not be sent back to it.
  const bool is_outdated = request.tick() < sender.fence() || request.epoch() < sender.greeted_epoch();
  if (!request.clocks_of().empty()) {
    if (collector_.is_erasing()) throw Busy("deleted keys are being dropped");
    co_return co_await AnswerClocks(context_, request, reply);
  }
  if (!membership.MayReceiveFrom(request.from())) throw Busy("the site is not ready");
  if (!request.spans().empty()) co_return co_await AnswerSpans(context_, request, reply);
  if (is_outdated) throw Busy("the request is out of date");
  if (!request.members().empty()) co_return co_await TakeReports(membership, request);
  co_await merger_.Merge(request, reply);
}

Task<std::string> Receiver::Answer(std::string bytes) {
  pb::Reply reply;
  try {
    pb::Request request;
    if (!request.ParseFromString(std::exchange(bytes, {})))
      throw Error(Code::kRefused, "the request is not that of a Cellar site");
    co_await Dispatch(request, reply);
  } catch (const Error& error) {
    reply.Clear();
    reply.set_refusal(error.what());
    reply.set_is_busy(dynamic_cast<const Busy*>(&error) != nullptr);
  }
  co_return reply.SerializeAsString();
}

}  // namespace cellar::sites
