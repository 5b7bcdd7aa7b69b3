#pragma once

#include <deque>

#include "engine/hbase/multi_call.h"

namespace cellar::hbase {

// Gathers the reads, or the writes, that wait for one server into Multi calls. While the server is idle an action
// leaves at once. Otherwise it waits, for a moment at most, to go with others: that is several times cheaper for HBase.
//
// A server builds each reply whole in its memory, and a call cannot ask for a limit. So the recent replies are taken
// as a forecast, and while they are large the calls are smaller and fewer.
class Batcher {
 public:
  // It takes an equal share, among `lanes`, of what a gateway may ask of the server.
  Batcher(net::ClientLoop& loop, Connections& connections, size_t lanes = 1)
      : loop_(loop), connections_(connections), lanes_(lanes) {}

  // It finishes `done` later, never during this call.
  void Submit(Submission& submission);

 private:
  [[nodiscard]] bool is_full() const;
  [[nodiscard]] size_t ReplyBytesOf(const Action& action) const;
  void FlushSoon();
  void Flush(bool is_overdue);
  std::vector<Submission*> TakeBatch();
  Detached Send(std::vector<Submission*> batch);
  void ExpireWaiting();

  net::ClientLoop& loop_;
  Connections& connections_;
  size_t lanes_;
  std::deque<Submission*> waiting_;
  size_t calls_ = 0;
  // What the calls in flight are expected to bring.
  size_t awaited_bytes_ = 0;
  // For one action. It rises at once and falls slowly.
  size_t recent_reply_bytes_ = 0;
  Deadline last_sent_;
  bool flush_is_posted_ = false;
  bool timer_is_set_ = false;
};

}  // namespace cellar::hbase
