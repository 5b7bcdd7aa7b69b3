#include "service/sites/neighbours.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "service/sites/purge.h"

namespace cellar::sites {
namespace {

using State = PeerStatus::State;
using Seconds = std::chrono::duration<double>;

// Greetings in a round, after a failure, and while the site is not yet ready to exchange keys.
constexpr int kRetriesPerRound = 4;
constexpr int kHurriedPerRound = 20;
constexpr int kSilentRounds = 60;

bool HasNamesake(const pb::Book& book, const pb::Member& member) {
  const auto is_namesake = [&](const pb::Member& other) {
    return !other.retired() && other.id() != member.id() && other.name() == member.name();
  };
  return member.name() == book.name() || std::ranges::any_of(book.members(), is_namesake);
}

}  // namespace

Task<> Neighbours::Attend(std::shared_ptr<Link> link) {
  const auto contact = contacts_.insert(contacts_.end(), {std::move(link)});
  const absl::Cleanup gone = [this, contact] {
    Detach(*contact);
    contacts_.erase(contact);
  };
  const Duration round = context_.settings.round;
  while (!contact->link->is_closed()) {
    Duration rest = round;
    try {
      co_await Greet(*contact);
      if (!context_.membership.MayReceive()) rest = round / kHurriedPerRound;
    } catch (const Busy&) {
      rest = round / kRetriesPerRound;
    } catch (const Error& error) {
      context_.scheduler.ThrowIfStopped();
      NoteFailure(*contact, error);
      if (!contact->is_refused) rest = round / kRetriesPerRound;
    }
    // Time alone can make the site ready.
    context_.membership.changed.Notify();
    co_await context_.scheduler.Sleep(rest);
  }
}

void Neighbours::NoteFailure(Contact& contact, const Error& error) {
  Detach(contact);
  const std::string address = contact.link->address();
  contact.is_refused = error.code() != Code::kUnavailable && error.code() != Code::kOutcomeUnknown;
  if (contact.problem != error.what() && contact.is_shown())
    spdlog::warn("peer {}: {}", address.empty() ? "that dialled this site" : address, error.what());
  contact.problem = error.what();
}

void Neighbours::Detach(const Contact& contact) {
  if (const auto found = couriers_.find(contact.site); found != couriers_.end())
    found->second.peer().Detach(*contact.link);
}

Task<> Neighbours::Greet(Contact& contact) {
  Membership& membership = context_.membership;
  co_await membership.Refresh();
  pb::Request request;
  const pb::Hello hello = *request.mutable_hello() = HelloOf(membership.book());
  const pb::Reply reply = co_await Exchange(*contact.link, std::move(request));
  const pb::Welcome& welcome = reply.welcome();
  if (welcome.site() == 0 || welcome.site() == hello.history().site())
    throw Error(Code::kRefused, "the reply is not that of another site");
  ValidateSiteName(welcome.name());
  const bool is_accepted = co_await membership.TakeWelcome(hello, welcome);
  if (!is_accepted) throw Busy("the site has to be greeted again");

  const bool is_news = contact.site != welcome.site() || !contact.problem.empty();
  if (is_news && !contact.link->address().empty())
    spdlog::info("peer {} is site {}", contact.link->address(), welcome.name());
  if (is_news) Detach(contact);
  contact = {contact.link, welcome.site()};
  Peer& peer = couriers_.try_emplace(welcome.site(), context_, welcome.site(), take_changes_).first->second.peer();
  peer.Attach(contact.link, welcome.epoch());
  if (membership.book().rejoining().stage() == pb::Rejoining::PURGING && !is_purging_) co_await Rejoin(peer, welcome);
}

Task<> Neighbours::Rejoin(Peer& guide, const pb::Welcome& welcome) {
  is_purging_ = true;
  const absl::Cleanup ended = [this] { is_purging_ = false; };
  if (welcome.has_outlived_epoch()) co_await Purge(context_, merger_, guide, welcome.outlived_epoch());
  co_await context_.membership.FinishPurge(welcome);
}

void Neighbours::NoteChanges(const std::vector<std::string>& rows, bool is_complete) {
  for (const uint64_t site : context_.membership.standing().neighbours) {
    const auto found = couriers_.find(site);
    if (found == couriers_.end()) continue;
    for (const std::string& row : rows) found->second.NoteChange(row);
    if (!is_complete) found->second.NoteLoss();
  }
}

void Neighbours::NoteDifference(const std::string& row) {
  for (const uint64_t site : context_.membership.standing().neighbours) {
    if (const auto found = couriers_.find(site); found != couriers_.end()) found->second.sender().Insist(row);
  }
}

PeerStatus Neighbours::StatusOf(const pb::Member& member) {
  PeerStatus status{IdText(member.id()), member.name()};
  const Duration silence = context_.membership.SilenceOf(member.id());
  // Another server of this site may be its neighbour, or other sites pass its reports on.
  const bool is_near = member.neighbourhood() != 0 && (!context_.settings.is_shared || couriers_.contains(member.id()));
  status.state = is_near || silence > kSilentRounds * context_.settings.round ? State::kUnreachable : State::kIndirect;
  status.lag_seconds = Seconds(silence).count();
  for (const Contact& contact : contacts_) {
    if (contact.site != member.id() || !contact.is_shown()) continue;
    if (status.address.empty()) status.address = contact.link->address();
    status.problem = contact.problem;
    status.state = contact.failed_state();
  }
  if (const auto found = couriers_.find(member.id()); found != couriers_.end()) {
    Courier& courier = found->second;
    if (const std::optional<Duration> lag = courier.lag(); lag && is_near) status.lag_seconds = Seconds(*lag).count();
    status.queued_keys = courier.sender().backlog().size();
    if (courier.peer().is_linked()) {
      const bool is_streaming = !courier.is_catching_up() && context_.membership.MaySendTo(member.id());
      status.state = is_streaming ? State::kStreaming : State::kCatchingUp;
      status.problem = courier.sender().problem();
    }
  }
  if (member.retired()) return {status.id, status.name, status.address, State::kRetired};
  if (const std::string& halt = context_.membership.halt(); !halt.empty()) {
    return {.id = status.id, .name = status.name, .address = status.address, .state = State::kRefused, .problem = halt};
  }
  const bool is_silent = status.state == State::kUnreachable || status.state == State::kIndirect;
  if (is_silent && HasNamesake(context_.membership.book(), member)) {
    status.problem = fmt::format(
        "another site has this name. If that has replaced it, run `cellar site retire {}`; until "
        "then deleted data keeps its space",
        status.id);
  }
  return status;
}

std::vector<PeerStatus> Neighbours::Statuses() {
  std::vector<PeerStatus> statuses;
  for (const pb::Member& member : context_.membership.book().members()) statuses.push_back(StatusOf(member));
  for (const Contact& contact : contacts_) {
    if (contact.site != 0 || !contact.is_shown()) continue;
    statuses.push_back(
        {.address = contact.link->address(), .state = contact.failed_state(), .problem = contact.problem});
  }
  return statuses;
}

}  // namespace cellar::sites
