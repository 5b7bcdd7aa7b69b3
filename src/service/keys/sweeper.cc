#include "service/keys/sweeper.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include "base/bytes.h"
#include "base/error.h"
#include "crdt/codec.h"
#include "model/filter/filter.h"

namespace cellar {

bool Sweeper::Claim(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return running_.insert(name).second;
}

Task<> Sweeper::Sweep(const std::string& row, const Field& field) {
  const std::string name = crdt::EncodeContext(row, field.sweeping) + field.path;
  if (!Claim(name)) co_return;
  const absl::Cleanup finished = [this, &name] {
    const std::lock_guard lock(mutex_);
    running_.erase(name);
  };
  try {
    co_await SweepAll(row, field);
  } catch (const Error& error) {
    spdlog::warn("the space of a removed field or key is not yet reclaimed: {}", error.what());
  }
}

Task<> Sweeper::SweepAll(const std::string& row, const Field& field) {
  Selection inside;
  inside.columns.Add(KeyRow::kEntryFamily);
  inside.filter =
      std::make_shared<const Filter>(filters::ColumnRange{{field.path, false, PrefixEnd(field.path), false}});
  std::vector<std::string> paths;
  const auto note = [&paths](const CellView& cell) { paths.emplace_back(cell.qualifier); };
  const auto settle = [&](bool more) { return Settle(row, field, paths, more); };
  co_await store_.Walk(row, std::move(inside), note, settle);
}

Task<bool> Sweeper::Settle(const std::string& row, const Field& field, std::vector<std::string>& paths, bool more) {
  ColumnSet columns = KeyStore::HeadColumn();
  KeyStore::AddEntry(columns, field.path);
  for (const std::string& path : paths) KeyStore::AddEntry(columns, path);
  const auto decide = [&](crdt::State& state, const crdt::Site& site) {
    crdt::Edit edit(state, site);
    for (const std::string& path : paths) edit.Touch(path);
    if (!more) edit.FinishSweep(field.path, field.sweeping);
    crdt::Delta delta = edit.Finish();
    return delta.entries.empty() ? KeyStore::Decision() : KeyStore::Decision{std::move(delta)};
  };
  // If these writes are lost, the field is still sweeping. But nobody may ever look at a deleted key again.
  const Durability durability = field.path.empty() && !more ? Durability::kSync : Durability::kAsync;
  co_await store_.Change(row, std::move(columns), decide, durability);
  paths.clear();
  co_return true;
}

}  // namespace cellar
