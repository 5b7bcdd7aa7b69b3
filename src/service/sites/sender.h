#pragma once

#include <deque>
#include <set>
#include <string>

#include "service/sites/packer.h"
#include "service/sites/peer.h"

namespace cellar::sites {

// Works off one peer's backlog: sends the keys, and notes in their outboxes what has arrived.
class Sender {
 public:
  Sender(const Context& context, Peer& peer) : context_(context), peer_(peer) {}

  void Start();

  // False if there is no room, in which case the row must be found again later.
  bool Offer(const std::string& row, Backlog::Reason reason);
  // Sends the key as it is, also if there is no room.
  void Insist(const std::string& row);
  // For a task that goes through many rows. It waits while new changes would have too many ahead of them.
  Task<> Supply(std::vector<std::string> rows, Backlog::Reason reason);
  // Until all that the backlog now has is sent. False if the peer could not take some of it.
  Task<bool> Drain();
  Task<> AwaitLink();

  [[nodiscard]] const Backlog& backlog() const { return backlog_; }
  [[nodiscard]] bool has_set_aside() const { return !set_aside_.empty(); }
  void NoteProblem(std::string problem);
  void ForgetProblem() { problem_.clear(); }
  [[nodiscard]] std::string problem() const;

 private:
  enum class Next : uint8_t { kFinish, kRetry, kPostpone, kSetAside, kCopy };

  Task<> Stream(size_t ready_min);
  Task<> Send(pb::Request request, std::vector<Parcel>& parcels, std::vector<Next>& nexts);
  Task<> FinishDelete(std::string row);
  Next Judge(Parcel& parcel, const pb::Outcome& outcome);
  static Next JudgeProbe(Parcel& parcel, const pb::Outcome& outcome);
  Task<> Acknowledge(std::vector<Parcel>& parcels, std::vector<Next>& nexts);
  void Dispose(Backlog::Item& item, Next next);
  [[nodiscard]] Duration DelayOf(const Backlog::Item& item) const;
  void SetAside(Backlog::Item& item);
  Task<> RetryAfter(Backlog::Item& item, Duration delay);

  Task<> CopyLargeKeys();
  Task<Next> Copy(Parcel& parcel);

  const Context& context_;
  Peer& peer_;
  Backlog backlog_;
  std::deque<Backlog::Item*> large_;
  Signal has_work_;
  Signal has_much_work_;
  Signal has_large_;
  Signal has_finished_;
  // Rows that the peer could not take, which must not hold up the rest. Drain() tries them again.
  std::set<std::string> set_aside_;
  Time set_aside_until_;
  std::string problem_;
  // It is only met when such a key is sent, so it is shown for a while.
  std::string clash_;
  Time clash_at_;
};

}  // namespace cellar::sites
