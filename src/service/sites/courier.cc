#include "service/sites/courier.h"

#include "service/sites/comparison.h"

namespace cellar::sites {
namespace {

// A shared store is searched in every round, for no more than this share of the time.
constexpr int kRestPerSearch = 9;

}  // namespace

Courier::Courier(const Context& context, uint64_t id, std::function<void()> take_changes)
    : context_(context),
      take_changes_(std::move(take_changes)),
      peer_(id, context.membership),
      sender_(context, peer_) {
  sender_.Start();
  context.scheduler.Spawn(RunRounds());
  context.scheduler.Spawn(CompareNowAndThen());
}

void Courier::NoteChange(const std::string& row) {
  if (!sender_.Offer(row, Backlog::Reason::kChanged)) NoteLoss();
}

std::optional<Duration> Courier::lag() const {
  if (!delivered_until_) return std::nullopt;
  const Time now = context_.scheduler.Now();
  return now - (is_catching_up() || !peer_.is_linked() ? *delivered_until_ : sender_.backlog().oldest().value_or(now));
}

Task<> Courier::RunRounds() {
  const Duration round = context_.settings.round;
  for (;;) {
    co_await sender_.AwaitLink();
    Duration rest = round / 4;
    try {
      co_await Round();
      rest = is_complete_ ? std::max(round, search_time_ * kRestPerSearch) : Duration();
    } catch (const Busy&) {  // NOLINT(bugprone-empty-catch): it is tried again below.
    } catch (const Error& error) {
      sender_.NoteProblem(error.what());
    }
    co_await context_.scheduler.Sleep(rest);
  }
}

// Until the peer became a neighbour, no outbox waited for it. And in a new epoch it may have lost what it had.
Task<> Courier::CompareOnce() {
  Membership& membership = context_.membership;
  const pb::Member before = *FindMember(membership.book(), peer_.id());
  const uint64_t epoch = peer_.epoch();
  if (before.compared_epoch() == epoch) co_return;
  is_searching_ = true;
  const std::pair occasion(before.neighbourhood(), epoch);
  if (compared_for_ != occasion) {
    co_await context_.scheduler.Sleep(membership.grace());
    // Changes were not noted for it meanwhile, though an outbox that waited for others now waits for it too.
    NoteLoss();
    co_await Compare(context_, peer_, sender_, false);
    compared_for_ = occasion;
  }
  const bool has_all = co_await sender_.Drain();
  if (!has_all) co_return;
  const std::function<void(pb::Book&)> record = [&](pb::Book& book) {
    pb::Member& member = EnsureMember(book, before.id());
    if (member.neighbourhood() == before.neighbourhood()) member.set_compared_epoch(epoch);
  };
  co_await membership.Change(record);
}

Task<> Courier::FindOutboxes() {
  const bool was_complete = std::exchange(is_complete_, true);
  if (was_complete && !context_.settings.is_shared) co_return;
  is_searching_ |= !was_complete;
  if (!was_complete) ++context_.keys.host().outbox_searches;
  Duration worked{};
  try {
    for (RowScan scan(context_, KeyRow::kOutboxFamily); !scan.done();) {
      const Time began = context_.scheduler.Now();
      std::vector<std::string> rows = co_await scan.NextRows(context_.settings.batch_keys);
      worked += context_.scheduler.Now() - began;
      co_await sender_.Supply(std::move(rows), Backlog::Reason::kHasOutbox);
    }
  } catch (const Error&) {
    NoteLoss();
    throw;
  }
  if (context_.settings.is_shared) search_time_ = worked;
}

Task<> Courier::Round() {
  Membership& membership = context_.membership;
  co_await CompareOnce();
  const Time began = context_.scheduler.Now();
  const pb::Book book = co_await membership.Tick();
  take_changes_();
  co_await FindOutboxes();
  const bool has_all = co_await sender_.Drain();
  if (!has_all) co_return;
  co_await sender_.AwaitLink();
  co_await membership.Refresh();
  const pb::Member& then = *FindMember(book, peer_.id());
  const bool was_waited_for = then.neighbourhood() != 0 && IdOf(book) == IdOf(membership.book()) &&
                              then.neighbourhood() == FindMember(membership.book(), peer_.id())->neighbourhood();
  if (!was_waited_for || then.compared_epoch() == 0) co_return;
  pb::Request request = RequestTo(book, peer_.id());
  request.set_compared_epoch(then.compared_epoch());
  *request.mutable_members() = MembersOf(book);
  co_await peer_.Call(std::move(request));
  sender_.ForgetProblem();
  is_searching_ = false;
  delivered_until_ = began;
}

Task<> Courier::CompareNowAndThen() {
  for (;;) {
    co_await context_.scheduler.Sleep(context_.settings.comparison_interval);
    try {
      co_await Compare(context_, peer_, sender_, true);
    } catch (const Error& error) {
      sender_.NoteProblem(error.what());
    }
  }
}

}  // namespace cellar::sites
