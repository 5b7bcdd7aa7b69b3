#pragma once

#include "service/sites/sender.h"

namespace cellar::sites {

// Sees to it that one peer gets everything, and then tells it so. Each round takes a tick, waits until the peer has
// every change made before that, and sends it the reports of that moment.
class Courier {
 public:
  Courier(const Context& context, uint64_t id, std::function<void()> take_changes);

  void NoteChange(const std::string& row);
  // Some changes were not noted, so the next round looks for their outboxes.
  void NoteLoss() { is_complete_ = false; }

  [[nodiscard]] Peer& peer() { return peer_; }
  [[nodiscard]] Sender& sender() { return sender_; }
  [[nodiscard]] bool is_catching_up() const {
    return !is_complete_ || is_searching_ || !delivered_until_ || sender_.has_set_aside();
  }
  // How long the oldest change that the peer may lack has waited. Nothing before the first round has ended.
  [[nodiscard]] std::optional<Duration> lag() const;

 private:
  Task<> RunRounds();
  Task<> Round();
  Task<> CompareOnce();
  Task<> FindOutboxes();
  Task<> CompareNowAndThen();

  const Context& context_;
  // Brings the latest changes to NoteChange().
  std::function<void()> take_changes_;
  Peer peer_;
  Sender sender_;
  bool is_complete_ = false;
  bool is_searching_ = false;
  // The neighbourhood and epoch whose differences the sender has been given.
  std::pair<uint64_t, uint64_t> compared_for_;
  Duration search_time_{};
  std::optional<Time> delivered_until_;
};

}  // namespace cellar::sites
