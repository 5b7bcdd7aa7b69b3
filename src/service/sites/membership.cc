#include "service/sites/membership.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"
#include "service/internal_tables.h"

// The book is the one cell of a table of its own. This is stored: never change it.
//
//   value := version:u64 pb.Book
namespace cellar::sites {
namespace {

constexpr std::string_view kFamily = "b";
// For how many rounds a server of a shared store relies on the book as it read it.
constexpr int kRoundsKnown = 2;

uint64_t Micros(Duration duration) { return duration / std::chrono::microseconds(1); }

uint64_t Distance(uint64_t one, uint64_t other) { return std::max(one, other) - std::min(one, other); }

uint64_t NewId(Runtime& runtime) { return runtime.Random() | 1; }

}  // namespace

Membership::Membership(Engine& engine, Runtime& runtime, Scheduler& scheduler, const Settings& settings)
    : engine_(engine), runtime_(runtime), scheduler_(scheduler), settings_(settings) {}

Duration Membership::grace() const {
  return settings_.is_shared ? (kRoundsKnown + 1) * settings_.round : settings_.round / 20;
}

bool Membership::is_standing_known() const {
  const Time until = known_until_;
  return until == Time::max() || runtime_.Now() < until;
}

Task<> Membership::AwaitStanding() {
  if (!has_begun_) co_await Begin();
  while (holds_writes_) co_await scheduler_.Wait(changed);
  co_await Refresh();
}

Task<> Membership::Refresh() {
  if (!has_begun_) co_await Begin();
  while (is_refreshing_) co_await scheduler_.Wait(changed);
  if (!settings_.is_shared || runtime_.Now() < read_at_ + settings_.round) co_return;
  is_refreshing_ = true;
  const absl::Cleanup finished = [this] {
    is_refreshing_ = false;
    changed.Notify();
  };
  const std::function<void(pb::Book&)> nothing = [](pb::Book& /*book*/) {};
  co_await Change(nothing);
}

Task<pb::Book> Membership::Change(const std::function<void(pb::Book&)>& edit) {
  if (!has_begun_) co_await Begin();
  pb::Book book = co_await Store(edit);
  co_return book;
}

Task<pb::Book> Membership::Store(const std::function<void(pb::Book&)>& edit) {
  pb::Book book;
  uint64_t version = 0;
  const uint64_t known_version = version_;
  const UpdateFunction function = [&](const std::vector<Cell>& current) {
    const std::string stored = current.empty() ? BigEndian(uint64_t{0}) : current.front().value;
    if (stored.size() < sizeof(version) || !book.ParseFromString(stored.substr(sizeof(version)))) {
      throw Error(Code::kCorruption, "the stored record of the sites is damaged");
    }
    version = ReadBigEndian<uint64_t>(stored);
    if (version < known_version && book.has_history()) {
      // The cluster has been put back under this server. The neighbours will say how far.
      BeginRun(book, runtime_.Random());
      book.set_epoch(book.epoch() + 1);
      version = known_version;
    }
    edit(book);
    const std::string edited = book.SerializeAsString();
    if (edited == stored.substr(sizeof(version))) return Decision();
    return Decision{{{ChangeKind::kPut, {std::string(kFamily), ""}, BigEndian(++version) + edited}}};
  };
  const Time read_at = runtime_.Now();
  RowUpdate update{"book", {}, Durability::kSync};
  update.columns.Add(kFamily, "");
  co_await engine_.Update(table_, std::move(update), function);
  Adopt(book, version, read_at);
  co_return book;
}

void Membership::Adopt(pb::Book book, uint64_t version, Time read_at) {
  // Changes can end in another order than they were made in.
  if (version >= version_) {
    book_ = std::move(book);
    version_ = version;
  }
  read_at_ = std::max(read_at_, read_at);
  Publish();
}

void Membership::Publish() {
  HostSite::Standing now{IdOf(book_), book_.epoch(), settings_.dials || HasPeers(book_)};
  for (const pb::Member& member : book_.members()) {
    if (member.neighbourhood() != 0) now.neighbours.push_back(member.id());
    const News latest{member.report().at().tick(), runtime_.Now()};
    News& news = news_.try_emplace(member.id(), latest).first->second;
    if (news.tick != latest.tick) news = latest;
  }
  if (!HasPeers(book_)) {
    peers_known_at_.reset();
  } else if (!peers_known_at_) {
    peers_known_at_ = runtime_.Now();
  }
  const auto has_left = [&now](uint64_t site) { return std::ranges::count(now.neighbours, site) == 0; };
  if (std::ranges::any_of(standing().neighbours, has_left)) ++departures_;
  if (now != standing()) standing_ = &standings_.emplace_back(std::move(now));
  if (!holds_writes_) known_until_ = settings_.is_shared ? read_at_ + (kRoundsKnown * settings_.round) : Time::max();
  changed.Notify();
}

Task<pb::Book> Membership::Tick() {
  const std::function<void(pb::Book&)> tick = [this](pb::Book& book) {
    if (settings_.is_shared) book.set_ticked_at_us(runtime_.WallMicros());
    book.mutable_history()->set_tick(book.history().tick() + 1);
  };
  pb::Book book = co_await Change(tick);
  co_return book;
}

void Membership::Open(pb::Book& book, const std::string& place, bool& must_confirm) {
  must_confirm = false;
  if (!book.has_history()) {
    book.mutable_history()->set_site(NewId(runtime_));
    book.set_epoch(1);
    BeginRun(book, runtime_.Random());
  } else if (book.place() != place) {
    // Whatever the original wrote, it may have shared since.
    Fork(book, NewId(runtime_), runtime_.Random(), book.epoch());
  } else if (!book.name().empty() || !settings_.name.empty()) {
    // Even without peers, as this may be a snapshot from before it had any.
    BeginRun(book, runtime_.Random());
    // A snapshot of a running server's disk looks like a crash, and may lack dots that a peer has.
    // A shared store that no server has just been using may have been put back likewise.
    const bool was_idle = Distance(book.ticked_at_us(), runtime_.WallMicros()) > Micros(grace());
    if (settings_.is_shared ? was_idle : !book.stopped_cleanly()) book.set_epoch(book.epoch() + 1);
    must_confirm = settings_.is_shared ? settings_.dials : book.stopped_cleanly();
  }
  if (settings_.is_shared) book.set_ticked_at_us(runtime_.WallMicros());
  book.set_write_us_max(std::max(book.write_us_max(), Micros(settings_.write_time_max)));
  book.set_place(place);
  book.set_stopped_cleanly(false);
  if (!settings_.name.empty()) book.set_name(settings_.name);
}

Task<> Membership::Start() {
  std::vector<std::string> families{std::string(kFamily)};
  co_await EnsureInternalTable(engine_, table_, std::move(families), {});
  try {
    co_await Begin();
  } catch (const Error& error) {
    const bool may_pass = error.code() == Code::kUnavailable || error.code() == Code::kOutcomeUnknown;
    if (settings_.is_shared || !may_pass) throw;
    spdlog::warn("keys can only be read until the site's record is stored: {}", error.what());
    scheduler_.Spawn(BeginLater());
  }
}

Task<> Membership::BeginLater() {
  while (!has_begun_) {
    co_await scheduler_.Sleep(settings_.round);
    try {
      co_await Begin();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): each call that needs it reports the failure.
    }
  }
}

Task<> Membership::Begin() {
  while (is_beginning_) co_await scheduler_.Wait(changed);
  if (has_begun_) co_return;
  is_beginning_ = true;
  const absl::Cleanup finished = [this] {
    is_beginning_ = false;
    changed.Notify();
  };
  const std::string store_id = co_await engine_.ClusterId();
  bool must_confirm = false;
  const std::function<void(pb::Book&)> open = [&](pb::Book& book) {
    Open(book, store_id + settings_.place, must_confirm);
    if (settings_.dials && book.name().empty()) throw Error(Code::kInvalidArgument, "--peer needs --site NAME");
  };
  co_await Store(open);
  has_begun_ = true;
  unconfirmed_.insert(standing().neighbours.begin(), standing().neighbours.end());
  // With a neighbour, its courier sees to all outboxes.
  if (unconfirmed_.empty()) ++departures_;
  const auto was_compared = [](const pb::Member& member) { return member.compared_epoch() != 0; };
  if (std::ranges::any_of(book_.members(), was_compared)) peers_known_at_ = runtime_.Now() - grace();
  holds_writes_ = must_confirm;
  Publish();
  scheduler_.Spawn(Confirm());
}

Task<> Membership::Confirm() {
  has_sure_witnesses_ = !unconfirmed_.empty();
  const Time deadline = runtime_.Now() + settings_.round;
  while (!unconfirmed_.empty() && runtime_.Now() < deadline)
    co_await scheduler_.Wait(changed, deadline - runtime_.Now());
  const std::function<void(pb::Book&)> renew = [](pb::Book& book) { book.set_epoch(book.epoch() + 1); };
  while (holds_writes_ && !(has_sure_witnesses_ && unconfirmed_.empty())) {
    try {
      co_await Change(renew);
      break;
    } catch (const Error& error) {
      spdlog::warn("writes of keys wait, as the site's record cannot be stored: {}", error.what());
    }
    co_await scheduler_.Sleep(settings_.round);
  }
  is_starting_ = holds_writes_ = false;
  Publish();
}

Task<> Membership::RecordCleanStop() {
  // While writes are held, it is not yet known that the store is the latest.
  if (settings_.is_shared || holds_writes_ || !HasPeers(book_)) co_return;
  const std::function<void(pb::Book&)> record = [](pb::Book& book) { book.set_stopped_cleanly(true); };
  co_await Change(record);
}

Task<> Membership::TakeFork(uint64_t greeted_as, const pb::Welcome& welcome) {
  bool has_diverged = false;
  const bool has_started = !is_starting_;
  const std::function<void(pb::Book&)> fork = [&](pb::Book& book) {
    // The hello may have been overtaken by a later report.
    const auto is_ours = [&](const pb::Moment& moment) { return Contains(book.history(), moment); };
    const bool is_forked = IdOf(book) == greeted_as && !std::ranges::all_of(welcome.heard(), is_ours);
    const bool is_sharing = has_started && book.epoch() == book.shared_epoch();
    const pb::Moment* const since = FirstRunApart(book.history(), welcome.runs());
    has_diverged = is_forked && (is_sharing || (since && since->tick() <= book.shared_run()));
    if (!is_forked || has_diverged) return;
    Fork(book, NewId(runtime_), runtime_.Random(), since ? since->epoch_before() : book.shared_epoch());
    book.mutable_rejoining()->set_witness(welcome.site());
  };
  co_await Change(fork);
  if (IdOf(book_) != greeted_as)
    spdlog::warn("the store is older than other sites remember it; rejoining as a new site");
  if (!has_diverged) co_return;
  halt_ = fmt::format(
      "site {} has heard from another server with this site's disk; stop this one, and start it on an "
      "empty store",
      Quoted(welcome.name()));
  throw Error(Code::kRefused, "{}", halt_);
}

Task<bool> Membership::TakeWelcome(const pb::Hello& hello, const pb::Welcome& welcome) {
  const uint64_t greeted_as = hello.history().site();
  if (!halt_.empty()) throw Error(Code::kRefused, "{}", halt_);
  if (welcome.verdict() == pb::Welcome::FORKED) {
    co_await TakeFork(greeted_as, welcome);
    co_return false;
  }
  const uint64_t now_us = runtime_.WallMicros();
  const bool may_share = !is_starting_;
  bool is_current = false;
  const std::function<void(pb::Book&)> meet = [&](pb::Book& book) {
    if (book.has_rejoining()) NoteRetirements(book, welcome);
    is_current = IsCurrent(book, hello);
    if (!is_current) return;
    pb::Member& member = EnsureMember(book, welcome.site());
    if (member.retired()) throw Error(Code::kRefused, "site {} has been retired", Quoted(welcome.name()));
    member.set_name(welcome.name());
    if (member.neighbourhood() == 0) {
      member.set_neighbourhood(NewId(runtime_));
      member.clear_compared_epoch();
    }
    if (Distance(member.linked_at_us(), now_us) > Micros(settings_.absence_max) / 16) member.set_linked_at_us(now_us);
    if (NeedsGuide(book)) {
      NoteCopies(book, welcome);
      if (MayGuide(book, welcome)) book.mutable_rejoining()->set_stage(pb::Rejoining::PURGING);
    } else if (may_share && WillExchange(book, welcome)) {
      book.set_shared_run(book.history().runs().rbegin()->tick());
      book.set_shared_epoch(book.epoch());
    }
  };
  co_await Change(meet);
  if (!is_current) co_return false;
  // A neighbour that has started anew meanwhile may have been put back just as far.
  const pb::Member* const witness = FindMember(book_, welcome.site());
  const bool is_sure = !welcome.is_starting() && witness && witness->compared_epoch() == welcome.epoch();
  if (unconfirmed_.erase(welcome.site()) != 0 && !is_sure) has_sure_witnesses_ = false;
  changed.Notify();
  if (NeedsGuide(book_) && !MayGuide(book_, welcome)) {
    throw Error(Code::kRefused,
                "this restored store first needs a site that is surer to be up to date than {}; retire the sites that "
                "are gone for good",
                Quoted(welcome.name()));
  }
  co_return IdOf(book_) == greeted_as;
}

Task<> Membership::FinishPurge(const pb::Welcome& guide) {
  const std::function<void(pb::Book&)> finish = [&](pb::Book& book) {
    if (book.rejoining().stage() != pb::Rejoining::PURGING) return;
    pb::Rejoining& rejoining = *book.mutable_rejoining();
    rejoining.set_stage(pb::Rejoining::CATCHING_UP);
    rejoining.mutable_guide()->set_site(guide.site());
    rejoining.mutable_guide()->set_tick(guide.tick());
  };
  co_await Change(finish);
}

Task<> Membership::ForgetAbsentNeighbours() {
  const uint64_t now_us = runtime_.WallMicros();
  const auto is_absent = [&](const pb::Member& member) {
    return member.neighbourhood() != 0 && Distance(member.linked_at_us(), now_us) > Micros(settings_.absence_max);
  };
  if (std::ranges::none_of(book_.members(), is_absent)) co_return;
  const std::function<void(pb::Book&)> forget = [&](pb::Book& book) {
    for (pb::Member& member : *book.mutable_members()) {
      if (is_absent(member)) member.clear_neighbourhood();
    }
  };
  co_await Change(forget);
}

bool Membership::MayReceive() const {
  const bool all_servers_know = peers_known_at_ && runtime_.Now() >= *peers_known_at_ + grace();
  return !is_starting_ && halt_.empty() && book_.epoch() == book_.shared_epoch() && !NeedsGuide(book_) &&
         all_servers_know;
}

bool Membership::MayReceiveFrom(uint64_t site) const {
  return MayReceive() && (!book_.has_rejoining() || book_.rejoining().guide().site() == site);
}

bool Membership::MaySendTo(uint64_t site) const {
  const pb::Member* const member = FindMember(book_, site);
  return MayReceiveFrom(site) && member && member->neighbourhood() != 0;
}

}  // namespace cellar::sites
