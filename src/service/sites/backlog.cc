#include "service/sites/backlog.h"

namespace cellar::sites {
namespace {

constexpr size_t kSlotBytes = 256;

}  // namespace

void Backlog::Open(Slot& slot, const std::string& row, const Request& request) {
  slot = {{&row, request.may_be_changing, request.differs}, request.serial, false, {}};
  ready_.push_back(&slot.item);
}

void Backlog::Add(const std::string& row, Reason reason, Time now) {
  const auto [place, is_new] = rows_.try_emplace(row);
  Slot& slot = place->second;
  if (is_new || (slot.was_taken && !slot.again)) {
    const Request request{++serials_};
    open_.emplace_hint(open_.end(), request.serial, now);
    if (is_new) {
      bytes_ += kSlotBytes + row.size();
      Open(slot, place->first, request);
    } else {
      slot.again = request;
    }
  }
  (slot.again ? slot.again->may_be_changing : slot.item.may_be_changing) |= reason == Reason::kChanged;
  (slot.again ? slot.again->differs : slot.item.differs) |= reason == Reason::kDiffers;
}

std::vector<Backlog::Item*> Backlog::Take(size_t count) {
  std::vector<Item*> taken;
  for (; taken.size() < count && !ready_.empty(); ready_.pop_front()) {
    taken.push_back(ready_.front());
    rows_.at(*taken.back()->row).was_taken = true;
  }
  return taken;
}

void Backlog::Finish(const Item& item) {
  const auto place = rows_.find(*item.row);
  Slot& slot = place->second;
  open_.erase(slot.serial);
  if (slot.again) {
    Open(slot, place->first, Request(*slot.again));
  } else {
    bytes_ -= kSlotBytes + place->first.size();
    rows_.erase(place);
  }
}

std::optional<Time> Backlog::oldest() const {
  return open_.empty() ? std::nullopt : std::optional(open_.begin()->second);
}

}  // namespace cellar::sites
