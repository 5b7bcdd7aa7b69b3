#include "service/scanners.h"

#include <algorithm>

#include "base/error.h"
#include "engine/measured_scanner.h"
#include "model/filter/filter.h"

namespace cellar {
namespace {

constexpr int kUsualScannersMax = 16;

size_t EstimatedBytes(const Scan& scan) {
  constexpr size_t kScannerBytes = 1536;
  constexpr size_t kNodeBytes = 96;
  // An engine keeps the bounds in a few forms.
  size_t bytes = kScannerBytes + (4 * (scan.range.low.size() + scan.range.high.size()));
  for (const auto& [family, qualifiers] : scan.selection.columns.families()) {
    bytes += kNodeBytes + family.size();
    for (const std::string& qualifier : qualifiers) bytes += kNodeBytes + qualifier.size();
  }
  for (const auto& [family, range] : scan.selection.family_time_ranges) bytes += kNodeBytes + family.size();
  if (scan.selection.filter) bytes += EstimatedBytes(*scan.selection.filter);
  return bytes;
}

size_t PlaceBytes(const Scanner* scanner) {
  const auto* const measured = dynamic_cast<const MeasuredScanner*>(scanner);
  return measured ? measured->place_bytes() : 0;
}

std::exception_ptr Failure(Code code, std::string_view cause) {
  return std::make_exception_ptr(Error(code, "{}; the scanner has failed, so open a new one", cause));
}

// Trying the same scanner again cannot help, whatever the cause was.
std::exception_ptr Failure(const Error& cause) {
  return Failure(cause.code() == Code::kUnavailable ? Code::kRefused : cause.code(), cause.what());
}

}  // namespace

Scanners::Delivery::~Delivery() {
  if (confirmed_) return;
  entry_->failure = Failure(Code::kRefused, "an earlier reply was not delivered");
  entry_->scanner.reset();
}

Scanners::Scanners(Tables& tables, Limits limits)
    : tables_(tables),
      limits_(limits),
      expiry_thread_([this](const std::stop_token& stop) { ExpireEverySecond(stop); }) {}

Scanners::Usage Scanners::usage() {
  const std::lock_guard lock(mutex_);
  return {by_id_.size(), usual_.bytes + surplus_.bytes};
}

Task<Scanners::Id> Scanners::Open(const TableName& table, Scan scan, std::any style, std::shared_ptr<Opener> opener) {
  Validate(scan);
  auto entry = std::make_shared<Entry>();
  entry->style = std::move(style);
  entry->opener = std::move(opener);
  // The client holds it too.
  entry->is_surplus = entry->opener.use_count() > kUsualScannersMax + 1;
  entry->bytes = entry->scan_bytes = EstimatedBytes(scan);
  if (const size_t most = limits_.memory_bytes / 4; entry->bytes > most) {
    throw Error(Code::kTooLarge, "the scan takes {} bytes to describe, over the limit of {}", entry->bytes, most);
  }
  try {
    entry->scanner = co_await tables_.OpenScanner(table, std::move(scan));
  } catch (const Error& error) {
    entry->failure = Failure(error);
  }
  co_return Add(std::move(entry));
}

Scanners::Id Scanners::Add(std::shared_ptr<Entry> entry) {
  Entries removed;
  const std::lock_guard lock(mutex_);
  // Random, so that a stale or mistyped id does not find someone else's scanner.
  while (entry->id == 0 || by_id_.contains(entry->id))
    entry->id = absl::Uniform<Id>(random_, 1, std::numeric_limits<Id>::max());
  const Id id = entry->id;
  entry->last_used = Clock::now();
  Group& group = GroupOf(*entry);
  group.bytes += entry->bytes;
  by_id_[id] = group.entries.insert(group.entries.end(), std::move(entry));
  Expire(removed);
  return id;
}

std::any Scanners::StyleOf(Id id) {
  const std::lock_guard lock(mutex_);
  return (*Find(id))->style;
}

Task<> Scanners::Fetch(Id id, int64_t count, RowSink& sink) {
  const std::shared_ptr<Delivery> delivery = co_await FetchToDeliver(id, count, sink);
  delivery->Confirm();
}

Task<std::shared_ptr<Scanners::Delivery>> Scanners::FetchToDeliver(Id id, int64_t count, RowSink& sink) {
  ValidateRowCount(count);
  const std::shared_ptr<Entry> entry = BeginFetch(id);
  Lease turn(entry->turn);
  co_await turn.WaitFor(1);
  try {
    if (!entry->failure) co_await entry->scanner->Fetch(count, sink);
  } catch (const Error& error) {
    entry->failure = Failure(error);
  } catch (const std::exception& error) {
    entry->failure = Failure(Code::kInternal, error.what());
  }
  EndFetch(*entry);
  if (entry->failure) {
    // Its rows are lost with the reply, so carrying on would leave a gap.
    entry->scanner.reset();
    std::rethrow_exception(entry->failure);
  }
  co_return std::make_shared<Delivery>(entry, std::move(turn));
}

std::shared_ptr<Scanners::Entry> Scanners::BeginFetch(Id id) {
  Entries removed;
  const std::lock_guard lock(mutex_);
  Expire(removed);
  const std::shared_ptr<Entry>& entry = *Find(id);
  ++entry->fetches;
  return entry;
}

void Scanners::EndFetch(Entry& entry) {
  const size_t bytes = entry.scan_bytes + PlaceBytes(entry.scanner.get());
  Entries removed;
  const std::lock_guard lock(mutex_);
  --entry.fetches;
  entry.last_used = Clock::now();
  const auto open = by_id_.find(entry.id);
  if (open == by_id_.end() || open->second->get() != &entry) return;
  Group& group = GroupOf(entry);
  group.entries.splice(group.entries.end(), group.entries, open->second);
  group.bytes += bytes - std::exchange(entry.bytes, bytes);
  Expire(removed);
}

bool Scanners::Close(Id id) {
  Entries removed;
  const std::lock_guard lock(mutex_);
  const auto open = by_id_.find(id);
  if (open == by_id_.end()) return false;
  Remove(open->second, removed);
  return true;
}

Scanners::Entries::iterator Scanners::Find(Id id) {
  const auto open = by_id_.find(id);
  if (open == by_id_.end())
    throw Error(Code::kScannerNotFound, "scanner {} was closed, has expired or never existed", id);
  return open->second;
}

void Scanners::Remove(Entries::iterator entry, Entries& removed) {
  Group& group = GroupOf(**entry);
  group.bytes -= (*entry)->bytes;
  by_id_.erase((*entry)->id);
  removed.splice(removed.end(), group.entries, entry);
}

Scanners::Entries::iterator Scanners::Group::Idlest() {
  return std::ranges::find(entries, 0, [](const std::shared_ptr<Entry>& entry) { return entry->fetches; });
}

void Scanners::Expire(Entries& removed) {
  const Clock::time_point idle_since = Clock::now() - limits_.idle_time;
  while (true) {
    const auto usual = usual_.Idlest();
    const auto surplus = surplus_.Idlest();
    const bool has_usual = usual != usual_.entries.end();
    const bool has_surplus = surplus != surplus_.entries.end();
    if (!has_usual && !has_surplus) return;
    const auto idlest = !has_usual || (has_surplus && (*surplus)->last_used < (*usual)->last_used) ? surplus : usual;
    if ((*idlest)->last_used <= idle_since) {
      Remove(idlest, removed);
    } else if (usual_.bytes + surplus_.bytes > limits_.memory_bytes) {
      Remove(has_surplus && surplus_.bytes > limits_.memory_bytes / 2 ? surplus : idlest, removed);
    } else {
      return;
    }
  }
}

void Scanners::ExpireEverySecond(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  while (!stop.stop_requested()) {
    Entries removed;
    std::unique_lock lock(mutex_);
    stopped.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    Expire(removed);
  }
}

}  // namespace cellar
