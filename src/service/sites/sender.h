#pragma once

#include <deque>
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
  // For a task that goes through many rows. It waits while new changes would have too many ahead of them.
  Task<> Supply(std::vector<std::string> rows, Backlog::Reason reason);
  // Until all that the backlog now has is sent.
  Task<> Drain();
  Task<> AwaitLink();

  [[nodiscard]] const Backlog& backlog() const { return backlog_; }
  void NoteProblem(std::string problem);
  // The last one, if it was recent.
  [[nodiscard]] std::string problem() const;

 private:
  enum class Next : uint8_t { kFinish, kRetry, kPostpone, kPostponeLong, kCopy };

  Task<> Stream(size_t ready_min);
  Task<> Send(std::vector<Parcel>& parcels, uint64_t tick, std::vector<Next>& nexts);
  Task<> FinishDelete(std::string row);
  Next Judge(Parcel& parcel, const pb::Outcome& outcome);
  static Next JudgeProbe(Parcel& parcel, const pb::Outcome& outcome);
  Task<> Acknowledge(std::vector<Parcel>& parcels, std::vector<Next>& nexts);
  void Dispose(Backlog::Item& item, Next next);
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
  std::string problem_;
  Time problem_at_;
};

}  // namespace cellar::sites
