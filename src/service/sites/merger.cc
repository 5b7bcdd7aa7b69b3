#include "service/sites/merger.h"

#include <absl/cleanup/cleanup.h>

#include <deque>

#include "base/error.h"
#include "service/sites/arrival.h"

namespace cellar::sites {
namespace {

constexpr int kClaimRounds = 5;
// Of keys that need reads or writes of their own.
constexpr size_t kSideBySideMax = 64;

void Fail(pb::Outcome& outcome, const pb::Key& key, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    if (error.code() == Code::kNamespaceNotFound) return outcome.set_result(pb::Outcome::LACKS_TYPE);
    // Scattered changes can be too many for one write, where ranges are not.
    if (error.code() == Code::kTooLarge && key.form() == pb::Key::DELTA) return outcome.set_result(pb::Outcome::BEHIND);
    const bool will_pass = error.code() == Code::kOutcomeUnknown;
    const bool clashes = dynamic_cast<const Buckets::Clash*>(&error) != nullptr;
    outcome.set_result(clashes ? pb::Outcome::CLASHES : will_pass ? pb::Outcome::LATER : pb::Outcome::FAILED);
    outcome.set_problem(clashes ? error.what()
                                : fmt::format("the site cannot take key {}: {}", Quoted(key.row()), error.what()));
  }
}

struct Admitted {
  Admitted(const Context& context, uint64_t from, const pb::Key& sent, pb::Outcome& answer)
      : key(sent), outcome(answer), arrival(context, from, sent, answer) {}

  Task<> Try(Task<> (Arrival::*step)()) {
    try {
      co_await (arrival.*step)();
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }

  const pb::Key& key;
  pb::Outcome& outcome;
  Arrival arrival;
  std::exception_ptr failure;
};

Task<> TryEach(std::deque<Admitted>& all, bool (Arrival::*is_needed)() const, Task<> (Arrival::*step)()) {
  TaskGroup group;
  size_t started = 0;
  for (Admitted& each : all) {
    if (each.failure || !(each.arrival.*is_needed)()) continue;
    group.Start(each.Try(step));
    if (++started % kSideBySideMax == 0) co_await group.Join();
  }
  co_await group.Join();
}

}  // namespace

Task<bool> Merger::Admit(uint64_t from, const pb::Key& key, pb::Outcome& outcome) {
  if (const auto claim = claims_.find(key.row()); claim != claims_.end() && claim->second.site != from) {
    outcome.set_result(pb::Outcome::LATER);
    co_return false;
  }
  ValidateRowKey(key.row());
  const uint32_t datatype = co_await DatatypeOf(context_, key.row());
  if (datatype != key.datatype()) throw Buckets::Clash(KeyOfRow(key.row()).bucket.type);
  co_return true;
}

void Merger::NoteRange(uint64_t from, const pb::Key& key, const pb::Outcome& outcome) {
  if (!key.high().empty() && outcome.result() == pb::Outcome::MERGED) {
    claims_.insert_or_assign(key.row(),
                             Claim{from, context_.scheduler.Now() + (kClaimRounds * context_.settings.round)});
  } else if (!key.low().empty()) {
    claims_.erase(key.row());
  }
}

Task<> Merger::Merge(const pb::Request& request, pb::Reply& reply) {
  const auto place = under_way_.insert(++serials_).first;
  const absl::Cleanup ended = [this, place] {
    under_way_.erase(place);
    has_ended_.Notify();
  };
  std::erase_if(claims_, [now = context_.scheduler.Now()](const auto& claim) { return claim.second.until < now; });
  std::deque<Admitted> all;
  for (const pb::Key& key : request.keys()) {
    pb::Outcome& outcome = *reply.add_outcomes();
    try {
      const bool is_admitted = co_await Admit(request.from(), key, outcome);
      if (is_admitted) all.emplace_back(context_, request.from(), key, outcome);
    } catch (const Error&) {
      Fail(outcome, key, std::current_exception());
    }
  }
  co_await TryEach(all, &Arrival::has_index_terms, &Arrival::AddIndexEntries);
  std::vector<KeyStore::RowChange> changes;
  for (Admitted& each : all) {
    if (!each.failure) changes.push_back(each.arrival.Change());
  }
  const std::vector<std::exception_ptr> failures = co_await context_.keys.ChangeEach(std::move(changes));
  for (auto failure = failures.begin(); Admitted & each : all) {
    if (!each.failure) each.failure = *failure++;
  }
  co_await TryEach(all, &Arrival::needs_finishing, &Arrival::Finish);
  for (Admitted& each : all) {
    if (each.failure) Fail(each.outcome, each.key, each.failure);
    if (Buckets::HoldsProps(each.key.row())) context_.buckets.NoteChange();
    NoteRange(request.from(), each.key, each.outcome);
  }
}

Task<> Merger::AwaitMerges() {
  const uint64_t last = serials_;
  while (!under_way_.empty() && *under_way_.begin() <= last) co_await context_.scheduler.Wait(has_ended_);
}

}  // namespace cellar::sites
