#include "support/simulation.h"

#include <fmt/format.h>

#include "service/sites/book.h"
#include "support/report_check.h"
#include "support/simulated_clients.h"

namespace cellar::test {
namespace {

using std::chrono::hours;
using std::chrono::milliseconds;
using std::chrono::seconds;
using Role = Clients::Role;

constexpr int kHealingRoundsMax = 300;
// By then its guide must be gone.
constexpr int kRejoiningRoundsMax = 20;

class Story {
 public:
  Story(Plot plot, uint64_t seed, bool narrates) : plot_(plot), timeline_(seed) {
    cluster_.narrates = narrates;
    if (plot == Plot::kNothingElse || plot == Plot::kSharedStores || plot == Plot::kLongAbsences)
      cluster_.on_book_commit = std::bind_front(&ReportCheck::NoteBook, &report_check_);
  }

  Ending Tell() {
    Found();
    const Time end = timeline_.now() + seconds(timeline_.OneOf({4, 8, 8, 20}));
    // Quiet spells let keys be forgotten, and bursts meet copies that are under way.
    for (int writes = 0; timeline_.now() < end;) {
      if (timeline_.OneIn(10)) Misfortune();
      if (Place& place = AnyPlace(); ++writes < 150) Write(place);
      timeline_.RunFor(timeline_.UpTo(milliseconds(timeline_.OneIn(40) ? 6000 : timeline_.OneOf({3, 30, 300}))));
      Revive(timeline_.now());
    }
    std::string fault = Heal();
    return {std::move(fault), cluster_.trace, clients_.all_keys(), clients_.exact_keys()};
  }

 private:
  struct Fate {
    Role role = Role::kNewcomer;
    bool is_founder = false;
    bool is_gone = false;
    Time down_until{};
    std::optional<Disk> backup{};
  };

  Place& AnyPlace() { return cluster_.places[timeline_.Below(cluster_.places.size())]; }
  Fate& FateOf(const Place& place) { return fates_[place.number]; }

  Place& AddPlace() {
    sites::Settings settings = settings_;
    settings.is_shared = timeline_.OneIn(plot_ == Plot::kSharedStores ? 2 : plot_ == Plot::kNothingElse ? 0 : 10);
    Place& place = cluster_.AddPlace(std::move(settings));
    if (timeline_.OneIn(3)) place.clock_error = timeline_.UpTo(hours(10)) - hours(5);
    fates_.emplace_back();
    return place;
  }

  void Join(Place& one, Place& other) {
    const size_t way = timeline_.Below(5);
    if (way <= 2) cluster_.Dial(one, other);
    if (way >= 2) cluster_.Dial(other, one);
  }

  void Found() {
    settings_.write_time_max = seconds(1);
    settings_.comparison_interval = timeline_.OneIn(8) ? seconds(3) : hours(1000);
    if (plot_ == Plot::kLongAbsences) settings_.absence_max = seconds(2);
    if (!timeline_.OneIn(4)) settings_.range_entries = timeline_.OneOf({2, 3, 6});
    if (timeline_.OneIn(2)) settings_.batch_keys = timeline_.OneOf({1, 2, 8});
    if (timeline_.OneIn(2)) settings_.fan_out = 2;
    if (timeline_.OneIn(2)) settings_.sibling_bytes = 1;
    if (timeline_.OneIn(3)) settings_.backlog_bytes = timeline_.OneOf({100, 600});
    const bool grows = plot_ == Plot::kLateJoiners || plot_ == Plot::kCopies;
    const size_t count = grows ? timeline_.OneOf({2, 3, 3}) : timeline_.OneOf({3, 3, 3, 4, 4, 5});
    const bool is_chain = timeline_.OneIn(2);
    for (size_t number = 0; number < count; ++number) {
      Place& place = AddPlace();
      FateOf(place).is_founder = true;
      for (size_t other = 0; other < number; ++other) {
        if (other + 1 == number || (!is_chain && !timeline_.OneIn(count == 3 ? 0 : 2)))
          Join(place, cluster_.places[other]);
      }
    }
    for (size_t left = plot_ == Plot::kLateJoiners ? 1 + timeline_.Below(2) : 0; left > 0; --left) {
      FateOf(AddPlace()).role = Role::kAlone;
    }
    cluster_.StartAll();
    if (!timeline_.OneIn(3)) timeline_.RunFor(milliseconds(1500));
    Storm();
  }

  void Storm() {
    const size_t network_odds = timeline_.OneOf({8, 20, 60});
    cluster_.SetFaultOdds(network_odds, timeline_.OneOf({0, 10, 50}));
  }

  // Long enough for every site to forget the keys that are deleted as it begins.
  void Lull() {
    cluster_.SetFaultOdds(0, 0);
    Revive(Time::max());
    const auto founder = std::ranges::find(fates_, Role::kFounder, &Fate::role);
    if (founder == fates_.end()) return Storm();
    if (Server* server = cluster_.places[founder - fates_.begin()].servers.front()) clients_.DeleteSome(*server);
    timeline_.RunFor(seconds(3) + timeline_.UpTo(seconds(6)));
    Storm();
  }

  // Vetoes hold only among sites that know of each other.
  void NoteAcquaintance() {
    if (are_acquainted_) return;
    const auto founders = std::ranges::count(fates_, true, &Fate::is_founder);
    std::map<uint64_t, ptrdiff_t> mentions;
    for (Place& place : cluster_.places) {
      if (!FateOf(place).is_founder) continue;
      const sites::pb::Book book = place.disk.book();
      ++mentions[sites::IdOf(book)];
      for (const sites::pb::Member& member : book.members()) ++mentions[member.id()];
    }
    are_acquainted_ = std::ranges::all_of(mentions, [&](const auto& each) { return each.second == founders; }) &&
                      std::ssize(mentions) >= founders;
    for (Fate& fate : fates_) {
      if (are_acquainted_ && fate.is_founder) fate.role = Role::kFounder;
    }
  }

  void Write(Place& place) {
    NoteAcquaintance();
    Server* const server = place.servers[timeline_.Below(place.servers.size())];
    if (!server) return;
    // A site that is only dialled has no peers until then.
    const bool has_peers = server->site.host().standing().has_peers;
    clients_.Write(*server, has_peers ? FateOf(place).role : Role::kAlone);
  }

  void StopAll(Place& place, bool crashes) {
    for (size_t slot = 0; slot < place.servers.size(); ++slot) cluster_.Stop(place, slot, crashes);
  }

  void Revive(Time due) {
    for (Place& place : cluster_.places) {
      if (FateOf(place).is_gone || FateOf(place).down_until > due) continue;
      for (size_t slot = 0; slot < place.servers.size(); ++slot) cluster_.Start(place, slot);
    }
  }

  void Misfortune() {
    Place& place = AnyPlace();
    if (FateOf(place).is_gone) return;
    const Duration duration = timeline_.UpTo(seconds(plot_ == Plot::kLongAbsences ? 8 : timeline_.OneOf({1, 5})));
    const size_t choice = timeline_.Below(7);
    if (choice == 0) {
      cluster_.Cut(place, AnyPlace(), duration);
    } else if (choice == 1) {
      for (const Place& other : cluster_.places) cluster_.Cut(place, other, duration);
    } else if (choice <= 3) {
      cluster_.Stop(place, timeline_.Below(place.servers.size()), choice == 2);
      FateOf(place).down_until = timeline_.now() + duration;
    } else if (NoteAcquaintance(); are_acquainted_) {
      Twist(place);
    }
  }

  void Twist(Place& place) {
    if (timeline_.OneIn(12)) {
      Lull();
    } else if (plot_ == Plot::kLateJoiners) {
      if (FateOf(place).role == Role::kAlone) Admit(place);
    } else if (plot_ == Plot::kRetirements) {
      if (twists_++ == 0) Retire(place);
    } else if (plot_ == Plot::kCopies || plot_ == Plot::kRollbacks) {
      const auto has_backup = [](const Fate& fate) { return fate.backup.has_value(); };
      if (std::ranges::none_of(fates_, has_backup)) {
        BackUp(place);
        if (timeline_.OneIn(2)) BackUp(AnyPlace());
        return;
      }
      if (timeline_.OneIn(2)) Lull();
      // Some original stays, which knows what has been deleted.
      for (size_t number = 0; number < fates_.size(); ++number) {
        if (fates_[number].backup && ++twists_ < std::ranges::count(fates_, true, &Fate::is_founder))
          Restore(cluster_.places[number]);
      }
    }
  }

  void Admit(Place& place) {
    Place& founder = cluster_.places[timeline_.Below(2)];
    if (timeline_.OneIn(2)) {
      cluster_.Dial(founder, place);
    } else {
      StopAll(place, false);
      cluster_.Dial(place, founder);
    }
    FateOf(place).role = Role::kNewcomer;
  }

  // It may go on running, and writing.
  void Retire(Place& place) {
    Server* const other = cluster_.places[(place.number + 1) % cluster_.places.size()].servers.front();
    FateOf(place).is_gone = true;
    clients_.NoteLoss(place.disk);
    if (timeline_.OneIn(2)) StopAll(place, true);
    cluster_.Tell(fmt::format("s{} is retired", place.number));
    if (other) other->Serve(other->site.Retire(place.settings.name));
  }

  void BackUp(Place& place) {
    if (timeline_.OneIn(2)) StopAll(place, false);
    cluster_.Tell(fmt::format("s{} is backed up", place.number));
    FateOf(place).backup = place.disk;
  }

  void Restore(Place& original) {
    Disk disk = std::exchange(FateOf(original).backup, {}).value_or(Disk());
    const bool is_beside = plot_ == Plot::kCopies && timeline_.OneIn(2);
    Place& place = is_beside ? AddPlace() : original;
    StopAll(place, timeline_.OneIn(2));
    cluster_.Tell(fmt::format("the backup of s{} is restored at s{}", original.number, place.number));
    // No cluster is restored faster.
    if (place.settings.is_shared) timeline_.RunFor(seconds(4));
    clients_.NoteLoss(place.disk);
    place.disk = std::move(disk);
    if (plot_ == Plot::kCopies) place.settings.place += "+";
    if (is_beside) Join(place, cluster_.places[timeline_.Below(2)]);
    FateOf(place).role = Role::kFork;
  }

  std::vector<Place*> Survivors() {
    std::vector<Place*> survivors;
    for (Place& place : cluster_.places) {
      if (!FateOf(place).is_gone) survivors.push_back(&place);
    }
    return survivors;
  }

  void Abandon(Place& place) {
    FateOf(place).is_gone = true;
    clients_.NoteLoss(place.disk);
    StopAll(place, true);
    const std::vector<Place*> left = Survivors();
    for (size_t index = 1; index < left.size(); ++index) cluster_.Dial(*left[index], *left[index - 1]);
  }

  // Does as the sites' messages tell an operator to. False if there was something to do.
  bool Operate(bool is_patient) {
    bool is_rejoining = false;
    std::set<uint64_t> ids;
    for (Place* place : Survivors()) {
      const sites::SiteStatus status = timeline_.Await(place->servers.front()->site.Status());
      for (const sites::PeerStatus& peer : status.peers) {
        cluster_.Tell(fmt::format("s{} {} sees {} {} {} {}", place->number, status.id, peer.name, peer.id,
                                  NameOf(peer.state), peer.problem));
        const bool is_lost = plot_ == Plot::kRollbacks && peer.problem.find("stop this one") != std::string::npos;
        if (!is_lost && peer.problem.find("copy of one that was retired") == std::string::npos) continue;
        Abandon(*place);
        return false;
      }
      const sites::pb::Book book = place->disk.book();
      ids.insert(sites::IdOf(book));
      is_rejoining |= book.has_rejoining();
    }
    if (is_rejoining && is_patient) return false;
    for (Place* place : Survivors()) {
      const sites::pb::Book book = place->disk.book();
      for (const sites::pb::Member& member : book.members()) {
        if (member.retired() || ids.contains(member.id())) continue;
        Server& server = *place->servers.front();
        server.Serve(server.site.Retire(sites::IdText(member.id())));
        return false;
      }
    }
    return !is_rejoining;
  }

  // Until the sites agree, keep nothing for each other, and have said nothing about keys for a while.
  std::string AwaitRest() {
    const bool compares = settings_.comparison_interval < hours(1);
    std::string unrest;
    for (int round = 0; round < kHealingRoundsMax; ++round) {
      unrest = Operate(round < kRejoiningRoundsMax) ? cluster_.Unrest(Survivors())
                                                    : "a site has not rejoined, or been retired";
      cluster_.is_metered = unrest.empty() && !compares;
      cluster_.key_messages = 0;
      timeline_.RunFor(milliseconds(unrest.empty() ? 1500 : 1000));
      if (unrest.empty())
        unrest = cluster_.key_messages == 0 ? cluster_.Unrest(Survivors()) : "keys are still being sent";
      if (unrest.empty()) break;
    }
    return unrest;
  }

  std::string Heal() {
    cluster_.Tell("the faults end");
    cluster_.SetFaultOdds(0, 0);
    for (Place& place : cluster_.places) {
      if (FateOf(place).role == Role::kAlone) Admit(place);
      if (FateOf(place).is_gone) Abandon(place);
    }
    Revive(Time::max());
    for (const Place* place : Survivors()) {
      timeline_.RunUntil([place] { return std::ranges::none_of(place->servers, &Server::has_clients); });
    }
    if (std::string unrest = AwaitRest(); !unrest.empty()) return unrest;
    cluster_.ReleaseRepeats();
    timeline_.RunFor(milliseconds(200));
    if (!cluster_.Unrest(Survivors()).empty()) {
      if (const std::string unrest = AwaitRest(); !unrest.empty()) return "after old messages, " + unrest;
    }
    for (Place* place : Survivors()) {
      const std::string fault = clients_.Check(*place->servers.back(), Survivors());
      if (!fault.empty()) return fmt::format("at s{}, {}", place->number, fault);
    }
    return report_check_.fault();
  }

  Plot plot_;
  Timeline timeline_;
  sites::Settings settings_;
  std::deque<Fate> fates_;
  bool are_acquainted_ = false;
  int twists_ = 0;
  ReportCheck report_check_;
  Cluster cluster_{timeline_};
  Clients clients_{timeline_, cluster_};
};

}  // namespace

Ending Simulate(Plot plot, uint64_t seed, bool narrates) { return Story(plot, seed, narrates).Tell(); }

}  // namespace cellar::test
