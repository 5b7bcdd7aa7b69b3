#pragma once

#include <list>
#include <map>
#include <memory>

#include "service/sites/courier.h"
#include "service/sites/merger.h"
#include "service/sites/status.h"

namespace cellar::sites {

// Greets whoever is at the end of each link, again and again, and keeps a courier for each site that has answered.
class Neighbours {
 public:
  Neighbours(const Context& context, Merger& merger, std::function<void()> take_changes)
      : context_(context), merger_(merger), take_changes_(std::move(take_changes)) {}

  // Until the link is closed.
  Task<> Attend(std::shared_ptr<Link> link);
  void NoteChanges(const std::vector<std::string>& rows, bool is_complete);
  // For a row that a comparison may have passed too early.
  void NoteDifference(const std::string& row);

  [[nodiscard]] std::vector<PeerStatus> Statuses();

 private:
  struct Contact {
    // The trouble of a link that the other site opened is for that site to show, unless this one is refused.
    [[nodiscard]] bool is_shown() const { return is_refused || !link->address().empty(); }

    [[nodiscard]] PeerStatus::State failed_state() const {
      return is_refused ? PeerStatus::State::kRefused : PeerStatus::State::kUnreachable;
    }

    std::shared_ptr<Link> link;
    // Who answered last, or zero.
    uint64_t site = 0;
    std::string problem{};
    bool is_refused = false;
  };

  Task<> Greet(Contact& contact);
  Task<> Rejoin(Peer& guide, const pb::Welcome& welcome);
  void Detach(const Contact& contact);
  void NoteFailure(Contact& contact, const Error& error);
  PeerStatus StatusOf(const pb::Member& member);

  const Context& context_;
  Merger& merger_;
  std::function<void()> take_changes_;
  std::list<Contact> contacts_;
  std::map<uint64_t, Courier> couriers_;
  bool is_purging_ = false;
};

}  // namespace cellar::sites
