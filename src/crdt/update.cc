#include "crdt/update.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "crdt/path.h"
#include "crdt/totals.h"
#include "crdt/value.h"
#include "model/limits.h"

namespace cellar::crdt {
namespace {

using Action = Update::Step::Action;

// Within the limit of a cell, with room for the head.
constexpr size_t kRegisterBytesMax = 8 * kMiB;
// The cell must hold the concurrent assignments of every site.
constexpr size_t kSharedRegisterBytesMax = 512 * kKiB;

// This site's accumulating item, with the change's dot. The run is new if the last was removed.
Item& Accumulator(Edit& edit, Entry& entry) {
  const Dot dot = edit.dot();
  const auto is_own = [&](const Item& item) { return item.dot.actor == dot.actor && item.accumulates(); };
  if (std::ranges::none_of(entry.items, is_own)) entry.Insert({dot, dot.counter});
  Item& own = *std::ranges::find_if(entry.items, is_own);
  own.dot = dot;
  return own;
}

void Count(Edit& edit, Entry& entry, Total amount) {
  const Total before = CounterValue(entry);
  const Total after = WrappingSum(before, amount);
  if (!FitsInt64(after) && amount != 0 && (after > 0) == (amount > 0)) {
    throw Error(Code::kRefused, "adding {} to a counter at {} would overflow 64 bits", amount, before);
  }
  Total& own = Accumulator(edit, entry).total;
  own = WrappingSum(own, amount);
}

// What has arrived before its clock stays, as other sites take this write for concurrent with it.
void Replace(Edit& edit, Entry& entry, Item item) {
  std::erase_if(entry.items, [&](const Item& old) { return edit.state().head.clock.Covers(old.dot); });
  entry.Insert(std::move(item));
}

void Assign(Edit& edit, Entry& entry, std::string_view value) {
  if (edit.site().has_peers && value.size() > kSharedRegisterBytesMax) {
    throw Error(Code::kTooLarge, "a register's value is {} bytes; on a site with peers the limit is {}", value.size(),
                kSharedRegisterBytesMax);
  }
  Replace(edit, entry, {.dot = edit.dot(), .stamp = edit.StampAfter(entry), .bytes = std::string(value)});
}

// An enable that the disabler had not seen wins.
void SetFlag(Edit& edit, const Update::Step& step, const std::optional<Clock>& context) {
  Entry& entry = edit.Touch(step.path);
  if (step.operation->enable) {
    Replace(edit, entry, {.dot = edit.dot(), .bytes = std::string(kEnabled)});
    return;
  }
  edit.Remove(step.path, false, context);
  std::erase_if(entry.items,
                [&](const Item& item) { return item.bytes != kEnabled && edit.state().head.clock.Covers(item.dot); });
  // An enable earlier in this update may have the dot.
  const Dot dot = edit.dot();
  if (std::ranges::count(entry.items, dot, &Item::dot) == 0) entry.Insert({dot});
}

void Renew(Edit& edit, const Update::Step& step) {
  Entry& entry = edit.Touch(step.path);
  // Such a veto has arrived before its clock. Other sites would take the add for concurrent with it, so this one must.
  if (entry.HasVetoBeyond(edit.state().head.clock)) return;
  if (step.action == Action::kRenew || entry.present()) Replace(edit, entry, {edit.dot()});
}

void RemoveMember(Edit& edit, std::string_view path, const std::optional<Clock>& context) {
  if (context) {
    edit.Remove(path, false, context);
    return;
  }
  Entry& entry = edit.Touch(path);
  entry.items.clear();
  if (!edit.site().has_peers) return;
  const Dot dot = edit.dot();
  std::erase_if(entry.vetoes, [&](const Dot& old) { return edit.state().head.clock.Covers(old); });
  entry.vetoes.insert(std::ranges::lower_bound(entry.vetoes, dot), dot);
}

void RemoveField(Edit& edit, std::string_view path, Kind kind, const std::optional<Clock>& context) {
  if ((kind == Kind::kRegister || kind == Kind::kMap) && edit.Touch(path).present()) {
    edit.state().head.recent_removals.Note(edit.dot(), path);
  }
  edit.Remove(path, !IsScalar(kind), context);
}

}  // namespace

Update::Update(const Operation& operation, std::optional<Clock> context, int precision)
    : context_(std::move(context)), precision_(precision) {
  if (context_ && !HasContext(operation.kind)) {
    throw Error(Code::kInvalidArgument, "the type {} takes no context", NameOf(operation.kind));
  }
  Plan(operation, {}, 1);
}

void Update::Add(Step step) {
  if (step.path.size() > kQualifierBytesMax) {
    throw Error(Code::kTooLarge,
                "a member or field name, with the names of the fields around it, takes {} bytes; the limit is {}",
                step.path.size(), kQualifierBytesMax);
  }
  steps_.push_back(std::move(step));
}

bool Update::Plan(const Operation& operation, const std::string& path, size_t depth) {
  const Kind kind = operation.kind;
  if (kind == Kind::kCounter) {
    Add({Action::kCount, path, kind, &operation});
  } else if (kind == Kind::kFlag && !path.empty()) {
    Add({Action::kSetFlag, path, kind, &operation});
  } else if (IsScalar(kind)) {
    if (operation.value.size() > kRegisterBytesMax) {
      throw Error(Code::kTooLarge, "a register's value is {} bytes; the limit is {}", operation.value.size(),
                  kRegisterBytesMax);
    }
    Add({Action::kAssign, path, kind, &operation});
  } else {
    const size_t renewal = steps_.size();
    Add({Action::kRenew, path, kind});
    const bool creates = kind == Kind::kMap ? PlanFields(operation, path, depth) : PlanMembers(operation, path);
    if (!creates && !context_) steps_[renewal].action = Action::kRenewIfPresent;
    return creates;
  }
  return true;
}

bool Update::PlanMembers(const Operation& set, const std::string& path) {
  const auto removes = static_cast<size_t>(std::ranges::count(set.members, true, &MemberChange::removes));
  if (removes != 0 && set.kind != Kind::kSet) {
    throw Error(Code::kInvalidArgument, "members cannot be removed from the type {}", NameOf(set.kind));
  }
  if (set.kind == Kind::kHyperLogLog) {
    PlanSketch(set);
  } else {
    for (const MemberChange& change : set.members) {
      Add({change.removes ? Action::kRemoveMember : Action::kRenew, MemberPath(path, change.member), set.kind});
    }
  }
  return removes == 0 || removes < set.members.size();
}

bool Update::PlanFields(const Operation& map, const std::string& path, size_t depth) {
  ValidateMapDepth(depth);
  const auto path_of = [&](const std::string& name, Kind kind) {
    if (!CanBeField(kind)) throw Error(Code::kInvalidArgument, "a map cannot hold the type {}", NameOf(kind));
    return FieldPath(path, name, kind);
  };
  bool creates = map.removes.empty() && map.updates.empty();
  for (const Field& field : map.removes) Add({Action::kRemoveField, path_of(field.name, field.kind), field.kind});
  for (const Operation& update : map.updates) creates |= Plan(update, path_of(update.name, update.kind), depth + 1);
  return creates;
}

void Update::PlanSketch(const Operation& sketch) {
  for (const MemberChange& change : sketch.members) hashes_.push_back(StableHash(change.member));
  std::ranges::sort(hashes_);
  for (size_t block = 0; block < kSketchBlocks; ++block) {
    if (!std::ranges::binary_search(hashes_, block, {}, [](uint64_t hash) { return BlockOf(hash); })) continue;
    Add({Action::kObserve, PiecePath(std::string(1, static_cast<char>(block))), sketch.kind});
  }
}

std::optional<Delta> Update::Apply(State& state, const Site& site) const {
  Edit edit(state, site);
  for (const Step& step : steps_) {
    const bool conditional =
        context_ && step.action == Action::kAssign && (step.path.empty() || step.operation->conditional);
    if (conditional && !IsUnchanged(edit, step)) return std::nullopt;
  }
  for (const Step& step : steps_) Take(edit, step);
  return edit.Finish();
}

bool Update::IsUnchanged(Edit& edit, const Step& assignment) const {
  const Head& head = edit.state().head;
  if (assignment.path.empty()) return head.clock == *context_;
  const Entry& entry = edit.Touch(assignment.path);
  if (entry.present()) {
    return std::ranges::all_of(entry.items, [this](const Item& item) { return context_->Covers(item.dot); });
  }
  // A context with more than the clock is from before the key was deleted, or from a site that is ahead.
  return head.clock.Covers(*context_) && !head.recent_removals.MayHaveRemoved(assignment.path, *context_);
}

void Update::Take(Edit& edit, const Step& step) const {
  switch (step.action) {
    case Action::kRenew:
    case Action::kRenewIfPresent:
      Renew(edit, step);
      break;
    case Action::kRemoveMember:
      RemoveMember(edit, step.path, context_);
      break;
    case Action::kRemoveField:
      RemoveField(edit, step.path, step.kind, context_);
      break;
    case Action::kCount:
      Count(edit, edit.Touch(step.path), step.operation->amount);
      break;
    case Action::kAssign:
      Assign(edit, edit.Touch(step.path),
             step.kind == Kind::kRegister ? step.operation->value
             : step.operation->enable     ? kEnabled
                                          : std::string_view());
      break;
    case Action::kSetFlag:
      SetFlag(edit, step, context_);
      break;
    case Action::kObserve:
      ObserveMembers(edit, step);
      break;
  }
}

void Update::ObserveMembers(Edit& edit, const Step& step) const {
  Entry& entry = edit.Touch(step.path);
  const Actor actor = edit.dot().actor;
  const auto own = std::ranges::find(entry.items, actor, [](const Item& item) { return item.dot.actor; });
  std::string block = own == entry.items.end() ? std::string(BlockBytes(precision_), '\0') : own->bytes;
  Fold(block, BlockBytes(precision_));
  const size_t number = static_cast<unsigned char>(step.path.back());
  for (const uint64_t hash :
       std::ranges::equal_range(hashes_, number, {}, [](uint64_t each) { return BlockOf(each); })) {
    Observe(block, hash);
  }
  // Most members change nothing, and then the block need not be written.
  if (own == entry.items.end() || block != own->bytes) Accumulator(edit, entry).bytes = std::move(block);
}

Delta RemoveAll(State& state, const Site& site, Kind kind) {
  Edit edit(state, site);
  RemoveField(edit, {}, kind, std::nullopt);
  state.head.hidden += std::exchange(state.head.size, 0);
  return edit.Finish();
}

Delta Discard(State& state) {
  Entry root{.sweeping = state.root().sweeping};
  root.sweeping.Join(state.head.clock);
  state = {{.entry_count = state.head.entry_count, .entries_digest = state.head.entries_digest}, {{{}, root}}};
  return {{}, {}, state.entries};
}

}  // namespace cellar::crdt
