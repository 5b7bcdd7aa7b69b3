#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "engine/engine.h"
#include "service/keys/host_site.h"
#include "service/sites/book.h"
#include "service/sites/scheduler.h"
#include "service/sites/settings.h"

namespace cellar::sites {

// Keeps the site's book in the store, and decides with whom keys may be exchanged. Apart from the first three calls
// it is for the runtime's thread.
class Membership {
 public:
  Membership(Engine& engine, Runtime& runtime, Scheduler& scheduler, const Settings& settings);

  [[nodiscard]] bool is_standing_known() const;
  [[nodiscard]] const HostSite::Standing& standing() const { return *standing_.load(); }
  Task<> AwaitStanding();

  // If an embedded store takes no writes, the book stays empty, and all that needs it fails, until it does.
  Task<> Start();
  // Call it when no write can follow.
  Task<> RecordCleanStop();

  // As last read or written by this server.
  [[nodiscard]] const pb::Book& book() const { return book_; }
  // Reads it again if another server may have changed it a while ago.
  Task<> Refresh();
  // Returns the book as the edit left it. The edit may run more than once, on any thread.
  Task<pb::Book> Change(const std::function<void(pb::Book&)>& edit);
  Task<pb::Book> Tick();

  // Acts on another site's answer to the hello. False if it must be greeted again. Throws kRefused if
  // this site must not use the link.
  Task<bool> TakeWelcome(const pb::Hello& hello, const pb::Welcome& welcome);
  Task<> FinishPurge(const pb::Welcome& guide);
  // Stops outboxes from waiting for those that have long been away.
  Task<> ForgetAbsentNeighbours();

  // It rises whenever outboxes may be left waiting for a site that is no longer a neighbour.
  [[nodiscard]] uint64_t departures() const { return departures_; }

  [[nodiscard]] bool is_starting() const { return is_starting_; }
  [[nodiscard]] bool MayReceive() const;
  [[nodiscard]] bool MayReceiveFrom(uint64_t site) const;
  [[nodiscard]] bool MaySendTo(uint64_t site) const;
  // By then every server of the store has seen a change of the book.
  [[nodiscard]] Duration grace() const;
  // For how long no new report of a member has come, as far as this server has seen.
  [[nodiscard]] Duration SilenceOf(uint64_t site) const { return runtime_.Now() - news_.at(site).at; }
  // Why the site has stopped replicating for good, or empty.
  [[nodiscard]] const std::string& halt() const { return halt_; }

  Signal changed;

 private:
  // Records this run in the book, unless that is done. Nothing else may be written before.
  Task<> Begin();
  Task<> BeginLater();
  Task<pb::Book> Store(const std::function<void(pb::Book&)>& edit);
  void Open(pb::Book& book, const std::string& place, bool& must_confirm);
  Task<> Confirm();
  Task<> TakeFork(uint64_t greeted_as, const pb::Welcome& welcome);
  void Adopt(pb::Book book, uint64_t version, Time read_at);
  void Publish();

  Engine& engine_;
  Runtime& runtime_;
  Scheduler& scheduler_;
  const Settings& settings_;
  const TableName table_ = TableName::Internal("site");

  pb::Book book_;
  uint64_t version_ = 0;
  Time read_at_;
  bool is_beginning_ = false;
  bool has_begun_ = false;
  bool is_refreshing_ = false;
  std::optional<Time> peers_known_at_;
  uint64_t departures_ = 0;
  std::string halt_;
  struct News {
    uint64_t tick;
    Time at;
  };
  std::map<uint64_t, News> news_;

  // After a start, nothing is exchanged until each neighbour has said that the store is not an old one, or has had its
  // time to. Writes wait too, unless the epoch is new.
  bool is_starting_ = true;
  bool holds_writes_ = true;
  std::set<uint64_t> unconfirmed_;
  bool has_sure_witnesses_ = false;

  // Each is kept, as a write on any thread may still be using it. They are few.
  std::deque<HostSite::Standing> standings_{1};
  std::atomic<const HostSite::Standing*> standing_{&standings_.front()};
  std::atomic<Time> known_until_{Time::min()};
};

}  // namespace cellar::sites
