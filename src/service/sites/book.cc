#include "service/sites/book.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"

namespace cellar::sites {
namespace {

constexpr int kRunsMax = 256;
// How many of them other sites keep.
constexpr int kSharedRunsMax = 32;
constexpr int kMembersMax = 256;

pb::Moment PresentOf(const pb::History& history) {
  pb::Moment moment;
  moment.set_tick(history.tick());
  if (!history.runs().empty()) moment.set_run(history.runs().rbegin()->run());
  return moment;
}

pb::History RecentPartOf(pb::History history) {
  history.mutable_runs()->DeleteSubrange(0, std::max(0, history.runs_size() - kSharedRunsMax));
  return history;
}

// True also if the history does not reach back so far.
bool IsInItsRun(const pb::History& history, const pb::Moment& moment) {
  const auto began_by_then = [&](const pb::Moment& run) { return run.tick() <= moment.tick(); };
  const auto run = std::find_if(history.runs().rbegin(), history.runs().rend(), began_by_then);
  return run == history.runs().rend() || run->run() == moment.run();
}

void ListRetired(const pb::Book& book, Ids& ids) {
  for (const pb::Member& member : book.members()) {
    if (member.retired()) ids.Add(member.id());
  }
}

pb::Report ReportOf(const pb::Book& book) {
  pb::Report report;
  *report.mutable_at() = PresentOf(book.history());
  const pb::History recent = RecentPartOf(book.history());
  for (const pb::Moment& run : recent.runs()) report.add_runs(run.run());
  for (const pb::Member& member : book.members()) {
    pb::Holding& holding = *report.add_holdings();
    holding.set_site(member.id());
    holding.set_tick(member.report().at().tick());
  }
  ListRetired(book, *report.mutable_retired());
  return report;
}

void MarkRetired(pb::Member& member) {
  member.set_retired(true);
  member.clear_neighbourhood();
}

// The parent is a member if it had peers. Those that have only greeted this site since do not count.
std::vector<uint64_t> PeersOfParent(const pb::Book& book) {
  std::vector<uint64_t> ids;
  for (const pb::Member& member : book.members()) {
    if (!member.retired() && member.id() != book.rejoining().parents(0).site() && member.is_inherited())
      ids.push_back(member.id());
  }
  return ids;
}

void CheckGuide(pb::Book& book) {
  if (book.rejoining().stage() != pb::Rejoining::CATCHING_UP) return;
  const pb::Member& guide = EnsureMember(book, book.rejoining().guide().site());
  if (guide.report().at().tick() > book.rejoining().guide().tick()) {
    book.clear_rejoining();
  } else if (guide.retired()) {
    // The deletes that it had yet to pass on may be forgotten everywhere else.
    book.mutable_rejoining()->set_stage(pb::Rejoining::UNCHECKED);
    book.mutable_rejoining()->clear_guide();
  }
}

// A report may be of another past, if the parent was rolled back. It then stands only for the runs that both share.
uint64_t LastEpochBehind(const pb::Report& report, const pb::History& parent) {
  const pb::Moment* const apart = FirstRunApart(parent, report.runs());
  return apart ? apart->epoch_before() : parent.inherited_epoch();
}

// The last epoch of which this site has had all that the caller inherited, if any.
std::optional<uint64_t> OutlivedEpoch(const pb::Book& book, const pb::Hello& hello) {
  for (int index = hello.parents_size() - 1; index >= 0; --index) {
    const pb::History& parent = hello.parents(index);
    if (parent.site() == IdOf(book)) return LastEpochBehind(ReportOf(book), parent);
    const pb::Member* const known = FindMember(book, parent.site());
    if (!known && index == 0 && hello.parent_had_peers()) {
      throw Error(Code::kRefused,
                  "site {} is a restored or copied store, and must first reach a site that knew the original; if those "
                  "are gone for good, retire them",
                  Quoted(hello.name()));
    }
    if (!known) continue;
    std::optional<uint64_t> epoch;
    if (!Contains(parent, known->report().at())) epoch = LastEpochBehind(known->report(), parent);
    // Nothing waits for a retired site's reports, so what no report stands for may have come and been forgotten.
    if (known->retired() && (!epoch || *epoch < parent.inherited_epoch())) {
      throw Error(
          Code::kRefused,
          "site {} is a copy of one that was retired, and could bring back deleted data; start it on an empty store",
          Quoted(hello.name()));
    }
    if (epoch) return epoch;
  }
  return std::nullopt;
}

}  // namespace

std::string IdText(uint64_t id) { return fmt::format("{:016x}", id); }

uint64_t RunOf(const pb::Book& book) { return PresentOf(book.history()).run(); }

const pb::Member* FindMember(const pb::Book& book, uint64_t id) {
  const auto found = std::ranges::find(book.members(), id, &pb::Member::id);
  return found == book.members().end() ? nullptr : &*found;
}

pb::Member& EnsureMember(pb::Book& book, uint64_t id) {
  for (pb::Member& member : *book.mutable_members()) {
    if (member.id() == id) return member;
  }
  if (std::ranges::count(book.members(), false, &pb::Member::retired) >= kMembersMax) {
    throw Error(Code::kRefused, "there are already {} sites; retire those that are gone", kMembersMax);
  }
  pb::Member& added = *book.add_members();
  added.set_id(id);
  return added;
}

bool HasPeers(const pb::Book& book) { return !std::ranges::all_of(book.members(), &pb::Member::retired); }

bool Contains(const pb::History& history, const pb::Moment& moment) {
  return moment.tick() <= history.tick() && IsInItsRun(history, moment);
}

pb::Request RequestTo(const pb::Book& book, uint64_t site) {
  pb::Request request;
  request.set_from(IdOf(book));
  request.set_to(site);
  request.set_tick(book.history().tick());
  request.set_epoch(book.epoch());
  request.set_run(RunOf(book));
  return request;
}

bool HasGreetedIn(const pb::Member& member, uint64_t run) {
  return PresentOf(member.greeted()).run() == run && IsInItsRun(member.greeted(), member.report().at());
}

void BeginRun(pb::Book& book, uint64_t run) {
  pb::History& history = *book.mutable_history();
  history.set_tick(history.tick() + 1);
  if (history.runs_size() == kRunsMax) history.mutable_runs()->DeleteSubrange(0, 1);
  pb::Moment& first = *history.add_runs();
  first.set_tick(history.tick());
  first.set_run(run);
  first.set_epoch_before(book.epoch());
}

void Fork(pb::Book& book, uint64_t id, uint64_t run, uint64_t inherited_epoch) {
  if (NeedsGuide(book) && HasPeers(book)) {
    // It still holds what it inherited, and a later state of this store may have rejoined.
    inherited_epoch = std::max(inherited_epoch, book.rejoining().parents().rbegin()->inherited_epoch());
    book.mutable_rejoining()->set_stage(pb::Rejoining::UNCHECKED);
  } else {
    book.clear_rejoining();
    for (pb::Member& member : *book.mutable_members()) member.set_is_inherited(true);
    if (HasPeers(book)) {
      pb::Report last = ReportOf(book);
      pb::Member& parent = EnsureMember(book, IdOf(book));
      parent.set_name(book.name());
      *parent.mutable_report() = std::move(last);
    }
  }
  book.mutable_history()->set_inherited_epoch(inherited_epoch);
  *book.mutable_rejoining()->add_parents() = book.history();
  for (pb::Member& member : *book.mutable_members()) {
    member.clear_neighbourhood();
    member.clear_compared_epoch();
  }
  book.clear_history();
  book.clear_shared_run();
  book.mutable_history()->set_site(id);
  BeginRun(book, run);
  book.set_epoch(book.epoch() + 1);
}

const pb::Moment* FirstRunApart(const pb::History& history, const Ids& runs) {
  const auto& ours = history.runs();
  const auto is_known = [&runs](const pb::Moment& run) { return std::ranges::count(runs, run.run()) != 0; };
  const auto common = std::find_if(ours.rbegin(), ours.rend(), is_known);
  return common == ours.rend() || common == ours.rbegin() ? nullptr : &*std::prev(common);
}

bool NeedsGuide(const pb::Book& book) {
  return book.has_rejoining() && book.rejoining().stage() != pb::Rejoining::CATCHING_UP;
}

void NoteCopies(pb::Book& book, const pb::Welcome& welcome) {
  for (const uint64_t site : PeersOfParent(book)) {
    const bool is_news =
        std::ranges::count(book.rejoining().copied(), site) == 0 && std::ranges::count(welcome.copied(), site) != 0;
    if (is_news) book.mutable_rejoining()->add_copied(site);
  }
}

bool MayGuide(const pb::Book& book, const pb::Welcome& welcome) {
  const auto is_copied = [&](uint64_t site) { return std::ranges::count(book.rejoining().copied(), site) != 0; };
  const pb::Member* const witness = FindMember(book, book.rejoining().witness());
  if (witness && !witness->retired() && !is_copied(witness->id()) && witness->id() != welcome.site()) return false;
  // Three copies that each chose the next would wait for ever.
  const bool closes_no_ring = welcome.site() < IdOf(book) || welcome.guide() == IdOf(book);
  return welcome.copied().empty() || (closes_no_ring && std::ranges::all_of(PeersOfParent(book), is_copied));
}

void NoteRetirements(pb::Book& book, const pb::Welcome& welcome) {
  for (pb::Member& member : *book.mutable_members()) {
    if (std::ranges::count(welcome.retired(), member.id()) != 0) MarkRetired(member);
  }
  CheckGuide(book);
}

void RequireName(const pb::Book& book) {
  if (book.name().empty()) throw Error(Code::kRefused, "that server takes no peers; start it with --site NAME");
}

pb::Hello HelloOf(const pb::Book& book) {
  pb::Hello hello;
  *hello.mutable_history() = book.history();
  hello.set_name(book.name());
  hello.set_epoch(book.epoch());
  if (NeedsGuide(book)) {
    *hello.mutable_parents() = book.rejoining().parents();
    hello.set_parent_had_peers(!PeersOfParent(book).empty());
  }
  return hello;
}

bool IsCurrent(const pb::Book& book, const pb::Hello& hello) {
  return PresentOf(hello.history()).run() == RunOf(book) && (!hello.parents().empty() || !NeedsGuide(book));
}

bool WillExchange(const pb::Book& book, const pb::Welcome& welcome) {
  return welcome.copied().empty() || welcome.guide() == IdOf(book);
}

pb::Welcome Greet(pb::Book& book, const pb::Hello& hello) {
  const uint64_t id = hello.history().site();
  RequireName(book);
  if (id == IdOf(book)) throw Error(Code::kRefused, "that server is this same site, or runs on a clone of its disk");
  pb::Welcome welcome;
  welcome.set_site(IdOf(book));
  welcome.set_name(book.name());
  welcome.set_epoch(book.epoch());
  welcome.set_tick(book.history().tick());
  if (const pb::Member* const known = FindMember(book, id)) {
    if (known->retired()) {
      throw Error(Code::kRefused, "site {} has been retired; to use it again, start it on an empty store",
                  Quoted(hello.name()));
    }
    if (const pb::Report& report = known->report(); !Contains(hello.history(), report.at())) {
      *welcome.add_heard() = report.at();
      *welcome.mutable_runs() = report.runs();
    }
    if (const pb::Moment greeted = PresentOf(known->greeted()); !Contains(hello.history(), greeted)) {
      *welcome.add_heard() = greeted;
      for (const pb::Moment& run : known->greeted().runs()) welcome.add_runs(run.run());
    }
    if (!welcome.heard().empty()) {
      welcome.set_verdict(pb::Welcome::FORKED);
      return welcome;
    }
  }
  if (book.has_rejoining()) {
    *welcome.mutable_copied() = book.rejoining().copied();
    for (const pb::History& parent : book.rejoining().parents()) welcome.add_copied(parent.site());
    welcome.set_guide(book.rejoining().guide().site());
  }
  ListRetired(book, *welcome.mutable_retired());
  if (const std::optional<uint64_t> epoch = OutlivedEpoch(book, hello)) welcome.set_outlived_epoch(*epoch);
  pb::Member& member = EnsureMember(book, id);
  member.set_name(hello.name());
  member.set_greeted_epoch(hello.epoch());
  // Within a run, reports tell how far it has come.
  if (PresentOf(hello.history()).run() != PresentOf(member.greeted()).run())
    *member.mutable_greeted() = RecentPartOf(hello.history());
  return welcome;
}

Members MembersOf(const pb::Book& book) {
  Members members;
  pb::Member& self = *members.Add();
  self.set_id(IdOf(book));
  self.set_name(book.name());
  *self.mutable_report() = ReportOf(book);
  for (const pb::Member& member : book.members()) {
    pb::Member& sent = *members.Add();
    sent.set_id(member.id());
    sent.set_name(member.name());
    sent.set_retired(member.retired());
    if (member.has_report()) *sent.mutable_report() = member.report();
  }
  return members;
}

bool HasOwnPast(const pb::Book& book, const Members& members) {
  const auto self = std::ranges::find(members, IdOf(book), &pb::Member::id);
  return self == members.end() || Contains(book.history(), self->report().at());
}

void Learn(pb::Book& book, const Members& members) {
  for (const pb::Member& theirs : members) {
    if (theirs.id() == IdOf(book)) continue;
    pb::Member& ours = EnsureMember(book, theirs.id());
    const bool is_newer = theirs.report().at().tick() > ours.report().at().tick();
    if (is_newer) *ours.mutable_report() = theirs.report();
    if (is_newer || ours.name().empty()) ours.set_name(theirs.name());
    if (theirs.retired()) MarkRetired(ours);
  }
  CheckGuide(book);
}

uint64_t StableTick(const pb::Book& book) {
  uint64_t stable = book.history().tick();
  for (const pb::Member& member : book.members()) {
    if (member.retired()) continue;
    const pb::Report& report = member.report();
    // Until it knows, it may still take writes from a retired site.
    const auto is_news = [&](const pb::Member& other) {
      return other.retired() && std::ranges::count(report.retired(), other.id()) == 0;
    };
    const auto held = std::ranges::find(report.holdings(), IdOf(book), &pb::Holding::site);
    if (held == report.holdings().end() || std::ranges::any_of(book.members(), is_news)) return 0;
    stable = std::min(stable, held->tick());
  }
  return stable;
}

void Retire(pb::Book& book, std::string_view site) {
  std::vector<pb::Member*> named;
  std::vector<std::string> ids;
  for (pb::Member& member : *book.mutable_members()) {
    if (member.retired() || (member.name() != site && IdText(member.id()) != site)) continue;
    named.push_back(&member);
    ids.push_back(IdText(member.id()));
  }
  if (named.empty()) {
    throw Error(Code::kInvalidArgument, "no other site is called {}; `cellar site list` shows them", Quoted(site));
  }
  if (named.size() > 1) {
    throw Error(Code::kInvalidArgument, "several sites are called {}; give one of the ids {}", Quoted(site),
                fmt::join(ids, ", "));
  }
  MarkRetired(*named.front());
  CheckGuide(book);
}

}  // namespace cellar::sites
