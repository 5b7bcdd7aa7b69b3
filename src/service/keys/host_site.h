#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "base/task.h"
#include "crdt/state.h"

namespace cellar {

// The site that a KeyStore's keys belong to. Callable from any thread.
class HostSite {
 public:
  struct Standing {
    uint64_t id = 0;
    uint64_t epoch = 0;
    bool has_peers = false;
    // The sites that outboxes wait for.
    std::vector<uint64_t> neighbours{};

    bool operator==(const Standing&) const = default;
  };

  virtual ~HostSite() = default;

  // If not, a write must wait for AwaitStanding().
  [[nodiscard]] virtual bool is_standing_known() const = 0;
  virtual Task<> AwaitStanding() = 0;
  // It stays valid, and as it is, for the life of the site.
  [[nodiscard]] virtual const Standing& standing() const = 0;

  virtual uint64_t Random() = 0;
  virtual uint64_t WallMicros() = 0;

  // Called as the change is decided, so an update of the row that starts after this call sees its outcome.
  virtual void NoteOutbox(const std::string& row) = 0;
  // Called once the change is stored.
  virtual void NoteGarbage(const std::string& row) = 0;
  // Neighbours may hold the row otherwise, although no outbox says so. It is compared with each that has a link.
  virtual void NoteDifference(const std::string& row) = 0;

  // How many searches for outboxes whose notes were dropped have begun. One can pass a row before its change is stored.
  std::atomic<uint64_t> outbox_searches = 0;
};

}  // namespace cellar
