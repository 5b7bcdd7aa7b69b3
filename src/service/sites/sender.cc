#include "service/sites/sender.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "crdt/codec.h"
#include "service/sites/ranges.h"

namespace cellar::sites {
namespace {

// More batches are on their way only while there are full ones, which hides a long round trip.
constexpr int kBatchesMax = 4;
// Another site may be bringing the peer the same change, which is far cheaper than a copy.
constexpr int kProbesMax = 3;
// Each copy of a key that is being written has news, so copies that are passed on in haste would go round for ever.
constexpr int kProbesAfterCopyMax = 15;
// These are fractions or multiples of a round. The first lets changes gather, so that they share a call and a sync.
constexpr int kPausesPerRound = 200;
constexpr int kRetriesPerRound = 10;
constexpr int kRoundsAfterFailure = 5;
constexpr int kRoundsOfClash = 60;
constexpr int kDoublingsMax = 12;

Backlog::Siblings SiblingsIn(const pb::Outcome& outcome) {
  Backlog::Siblings siblings{crdt::DecodeClock(outcome.clock()), {}};
  for (const pb::Dot& dot : outcome.early()) siblings.early.push_back({dot.actor(), dot.counter()});
  return siblings;
}

}  // namespace

void Sender::Start() {
  for (int batch = 0; batch < kBatchesMax; ++batch) {
    context_.scheduler.Spawn(Stream(batch == 0 ? 1 : std::max<size_t>(2, context_.settings.batch_keys / 4)));
  }
  context_.scheduler.Spawn(CopyLargeKeys());
}

void Sender::NoteProblem(std::string problem) {
  if (this->problem().empty() && !context_.scheduler.is_stopped()) {
    const pb::Member* const member = FindMember(context_.membership.book(), peer_.id());
    spdlog::warn("replicating to site {}: {}", member ? member->name() : IdText(peer_.id()), problem);
  }
  problem_ = std::move(problem);
}

std::string Sender::problem() const {
  const bool has_clashed = context_.scheduler.Now() < clash_at_ + (kRoundsOfClash * context_.settings.round);
  return problem_.empty() && has_clashed ? clash_ : problem_;
}

bool Sender::Offer(const std::string& row, Backlog::Reason reason) {
  if (backlog_.bytes() >= context_.settings.backlog_bytes) return false;
  backlog_.Add(row, reason, context_.scheduler.Now());
  has_work_.Notify();
  if (backlog_.ready() >= context_.settings.batch_keys / 4) has_much_work_.Notify();
  return true;
}

void Sender::Insist(const std::string& row) {
  backlog_.Add(row, Backlog::Reason::kDiffers, context_.scheduler.Now());
  has_work_.Notify();
}

Task<> Sender::Supply(std::vector<std::string> rows, Backlog::Reason reason) {
  for (const std::string& row : rows) {
    while (backlog_.ready() >= context_.settings.batch_keys || !Offer(row, reason)) {
      co_await context_.scheduler.Wait(has_finished_);
    }
  }
}

Task<bool> Sender::Drain() {
  if (context_.scheduler.Now() >= set_aside_until_) {
    for (const std::string& row : std::exchange(set_aside_, {})) Insist(row);
  }
  const uint64_t mark = backlog_.mark();
  while (!backlog_.HasFinished(mark)) co_await context_.scheduler.Wait(has_finished_);
  co_return set_aside_.empty();
}

Task<> Sender::AwaitLink() {
  Membership& membership = context_.membership;
  context_.scheduler.ThrowIfStopped();
  while (!peer_.is_linked() || !membership.MaySendTo(peer_.id())) {
    co_await context_.scheduler.Wait(membership.changed);
  }
}

Task<> Sender::Stream(size_t ready_min) {
  Scheduler& scheduler = context_.scheduler;
  for (bool has_failed = false;;) {
    while (backlog_.ready() < ready_min) co_await scheduler.Wait(ready_min == 1 ? has_work_ : has_much_work_);
    co_await AwaitLink();
    const Time began = scheduler.Now();
    // The batch may have been too much for the peer.
    const std::vector<Backlog::Item*> items = backlog_.Take(has_failed ? 1 : context_.settings.batch_keys);
    std::vector<Next> nexts(items.size(), Next::kFinish);
    has_failed = true;
    try {
      pb::Request request = peer_.NewRequest();
      std::vector<Parcel> parcels = co_await Pack(context_, peer_.id(), items);
      co_await Send(std::move(request), parcels, nexts);
      co_await Acknowledge(parcels, nexts);
      has_failed = false;
    } catch (const Busy&) {  // NOLINT(bugprone-empty-catch): it is tried again below.
    } catch (const Error& error) {
      NoteProblem(error.what());
    }
    for (size_t index = 0; index < items.size(); ++index)
      Dispose(*items[index], has_failed ? Next::kRetry : nexts[index]);
    has_finished_.Notify();
    const bool is_pressed = backlog_.ready() >= context_.settings.batch_keys / 4;
    const Time resume = has_failed   ? scheduler.Now() + (context_.settings.round / kRetriesPerRound)
                        : is_pressed ? began
                                     : began + (context_.settings.round / kPausesPerRound);
    co_await scheduler.Sleep(resume - scheduler.Now());
  }
}

Task<> Sender::Send(pb::Request request, std::vector<Parcel>& parcels, std::vector<Next>& nexts) {
  std::vector<size_t> sent;
  for (size_t index = 0; index < parcels.size(); ++index) {
    Parcel& parcel = parcels[index];
    if (parcel.plan == Parcel::Plan::kSend) {
      sent.push_back(index);
      *request.add_keys() = std::move(parcel.key);
    } else if (parcel.plan == Parcel::Plan::kSweep) {
      context_.scheduler.Spawn(FinishDelete(*parcel.item->row));
      nexts[index] = Next::kPostpone;
    } else if (parcel.plan == Parcel::Plan::kReadAgain) {
      nexts[index] = Next::kRetry;
    }
  }
  if (sent.empty()) co_return;
  const pb::Reply reply = co_await peer_.Call(std::move(request));
  if (reply.outcomes_size() != std::ssize(sent)) throw Error(Code::kRefused, "the site's reply is incomplete");
  for (int at = 0; const size_t index : sent) nexts[index] = Judge(parcels[index], reply.outcomes(at++));
}

Task<> Sender::FinishDelete(std::string row) {
  try {
    Selection head;
    head.columns = KeyStore::HeadColumn();
    const KeyRow key = co_await context_.keys.Read(row, std::move(head));
    const Sweeper::Field root{{}, key.state.root().sweeping};
    if (!root.sweeping.empty()) co_await context_.sweeper.Sweep(row, root);
  } catch (const Error& error) {
    NoteProblem(error.what());
  }
}

Sender::Next Sender::Judge(Parcel& parcel, const pb::Outcome& outcome) {
  Backlog::Item& item = *parcel.item;
  switch (outcome.result()) {
    case pb::Outcome::MERGED:
      return Next::kFinish;
    case pb::Outcome::BEHIND:
      if (parcel.is_probe) return JudgeProbe(parcel, outcome);
      item.is_behind = true;
      return std::exchange(item.theirs, SiblingsIn(outcome)) == item.theirs ? Next::kPostpone : Next::kRetry;
    case pb::Outcome::LACKS_TYPE:
      // The backlog may be full of keys that wait for it.
      Insist(Buckets::TypeRowOf(*item.row));
      return Next::kPostpone;
    case pb::Outcome::LATER:
      return Next::kPostpone;
    case pb::Outcome::CLASHES:
      NoteProblem(outcome.problem());
      clash_ = outcome.problem();
      clash_at_ = context_.scheduler.Now();
      return Next::kFinish;
    default:
      NoteProblem(outcome.problem());
      return Next::kSetAside;
  }
}

Sender::Next Sender::JudgeProbe(Parcel& parcel, const pb::Outcome& outcome) {
  const crdt::Clock theirs = crdt::DecodeClock(outcome.clock());
  const bool is_unlike = (parcel.item->differs || parcel.follows_copy) && theirs == parcel.clock &&
                         parcel.digest != 0 && parcel.digest != outcome.digest();
  if (theirs.Covers(parcel.clock) && !is_unlike) return Next::kFinish;
  Backlog::Item& item = *parcel.item;
  uint64_t reached = 0;
  for (const crdt::Dot& dot : parcel.clock.dots()) reached += std::min(dot.counter, theirs.CounterOf(dot.actor));
  if (parcel.follows_copy && std::exchange(item.reached, reached) != reached) item.probes = 0;
  const int probes_max = parcel.follows_copy ? kProbesAfterCopyMax : kProbesMax;
  return theirs.empty() || ++item.probes >= probes_max ? Next::kCopy : Next::kPostpone;
}

Task<> Sender::Acknowledge(std::vector<Parcel>& parcels, std::vector<Next>& nexts) {
  std::vector<KeyStore::RowChange> changes;
  // Not a vector of bools, whose elements are written by different threads.
  std::vector<char> is_owed(parcels.size());
  for (size_t index = 0; index < parcels.size(); ++index) {
    const Parcel& parcel = parcels[index];
    if (nexts[index] != Next::kFinish || !(parcel.has_outbox || parcel.item->may_be_changing)) continue;
    const auto decide = [this, position = parcel.position, &owed = is_owed[index]](KeyRow& key, const crdt::Site&) {
      KeyStore::Decision decision;
      const bool is_tidy =
          key.outbox.Acknowledge(peer_.id(), position, context_.keys.host().standing().neighbours, decision.changes);
      owed = static_cast<char>(!is_tidy || key.outbox.IsOwedTo(peer_.id()));
      return decision;
    };
    changes.push_back({*parcel.item->row, KeyStore::OutboxColumn(), decide});
  }
  // If these are lost, the keys are only sent again.
  co_await context_.keys.ChangeAll(std::move(changes), Durability::kAsync);
  for (size_t index = 0; index < parcels.size(); ++index) {
    if (nexts[index] != Next::kFinish) continue;
    Backlog::Item& item = *parcels[index].item;
    // The change that brought the row here may have been stored only after it was read. By now it has been.
    const bool may_have_missed = std::exchange(item.may_be_changing, false) && is_owed[index] != 0;
    if (parcels[index].is_partial || may_have_missed) {
      nexts[index] = Next::kRetry;
    } else if (is_owed[index] != 0) {
      backlog_.Add(*item.row, Backlog::Reason::kHasOutbox, context_.scheduler.Now());
    }
  }
}

void Sender::Dispose(Backlog::Item& item, Next next) {
  switch (next) {
    case Next::kFinish:
      backlog_.Finish(item);
      break;
    case Next::kRetry:
      backlog_.Retry(item);
      break;
    case Next::kPostpone:
      context_.scheduler.Spawn(RetryAfter(item, DelayOf(item)));
      break;
    case Next::kSetAside:
      SetAside(item);
      break;
    case Next::kCopy:
      large_.push_back(&item);
      has_large_.Notify();
      break;
  }
  has_work_.Notify();
}

// Two sites that copy one key through different gateways undo each other's progress, until one stays away for long
// enough.
Duration Sender::DelayOf(const Backlog::Item& item) const {
  const Duration least = context_.settings.round / kRetriesPerRound;
  if (item.collisions == 0) return least;
  const uint64_t most = uint64_t{1} << std::min(item.collisions, kDoublingsMax);
  return least * static_cast<int64_t>(1 + (context_.keys.host().Random() % most));
}

void Sender::SetAside(Backlog::Item& item) {
  const Duration delay = context_.settings.round * kRoundsAfterFailure;
  // With so many, the fault is the peer's, and the rest may as well wait.
  if (set_aside_.size() >= context_.settings.batch_keys) {
    context_.scheduler.Spawn(RetryAfter(item, delay));
    return;
  }
  if (set_aside_.empty()) set_aside_until_ = context_.scheduler.Now() + delay;
  set_aside_.insert(*item.row);
  backlog_.Finish(item);
}

Task<> Sender::RetryAfter(Backlog::Item& item, Duration delay) {
  co_await context_.scheduler.Sleep(delay);
  Dispose(item, Next::kRetry);
}

Task<> Sender::CopyLargeKeys() {
  for (;;) {
    while (large_.empty()) co_await context_.scheduler.Wait(has_large_);
    co_await AwaitLink();
    std::vector<Parcel> parcels{{large_.front()}};
    large_.pop_front();
    std::vector<Next> nexts{Next::kPostpone};
    try {
      nexts.front() = co_await Copy(parcels.front());
      co_await Acknowledge(parcels, nexts);
    } catch (const Busy&) {
      nexts.front() = Next::kPostpone;
    } catch (const Error& error) {
      NoteProblem(error.what());
      nexts.front() = Next::kPostpone;
    }
    Dispose(*parcels.front().item, nexts.front());
    has_finished_.Notify();
  }
}

Task<Sender::Next> Sender::Copy(Parcel& parcel) {
  const std::optional<pb::Outcome> outcome = co_await SendRanges(context_, peer_, parcel);
  if (!outcome) co_return Next::kRetry;
  Backlog::Item& item = *parcel.item;
  if (outcome->result() == pb::Outcome::LATER) ++item.collisions;
  if (outcome->result() == pb::Outcome::MERGED) item = {item.row, item.may_be_changing};
  co_return Judge(parcel, *outcome);
}

}  // namespace cellar::sites
