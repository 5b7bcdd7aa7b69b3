#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/keys/description.h"
#include "service/sites/context.h"

namespace cellar::sites {

// One key of a request, on its way into the store. The key must outlive it.
class Arrival {
 public:
  // Throws Error if the key is malformed.
  Arrival(const Context& context, uint64_t from, const pb::Key& key, pb::Outcome& outcome);

  // Do these in order. The change usually settles the outcome.
  Task<> AddIndexEntries();
  KeyStore::RowChange Change();
  // Merges a range that one change could not, and tidies the indexes.
  Task<> Finish();

  [[nodiscard]] bool has_index_terms() const { return !indexed_.empty(); }
  [[nodiscard]] bool needs_finishing() const { return is_unmerged_ || !indexed_.empty() || !replaced_.empty(); }

 private:
  struct Indexed {
    crdt::Dot dot;
    Description description;
    bool is_held = false;
  };

  KeyStore::Decision Decide(crdt::State& state, const crdt::Site& site);
  KeyStore::Decision Merge(crdt::State& state, const crdt::Site& site, const crdt::Delta& part,
                           const crdt::Clock& reached);
  void Answer(pb::Outcome::Result result, const crdt::State& state);
  [[nodiscard]] bool LacksPieces(const crdt::State& state, const crdt::Item& sibling) const;
  KeyStore::Decision TakeSomeSiblings(crdt::State& state, const crdt::Site& site);
  Task<> MergeInPages();

  const Context& context_;
  uint64_t from_;
  const pb::Key& key_;
  pb::Outcome& outcome_;
  crdt::Delta delta_;
  crdt::Clock reached_;
  bool is_object_;
  bool is_unmerged_ = false;
  bool has_merged_ = false;
  std::vector<Indexed> indexed_;
  std::vector<Description> replaced_;
};

}  // namespace cellar::sites
