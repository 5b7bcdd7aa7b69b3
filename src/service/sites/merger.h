#pragma once

#include <map>
#include <set>
#include <string>

#include "service/sites/context.h"

namespace cellar::sites {

// Merges the keys that other sites send.
class Merger {
 public:
  explicit Merger(const Context& context) : context_(context) {}

  // Gives each key an outcome. Those that are merged are on disk.
  Task<> Merge(const pb::Request& request, pb::Reply& reply);
  // Until those that have begun have ended.
  Task<> AwaitMerges();

 private:
  struct Claim {
    uint64_t site;
    Time until;
  };

  // If not, it has set the outcome.
  Task<bool> Admit(uint64_t from, const pb::Key& key, pb::Outcome& outcome);
  void NoteRange(uint64_t from, const pb::Key& key, const pb::Outcome& outcome);

  const Context& context_;
  // Large keys that one site is sending in ranges. Another site's merge would make it start over.
  std::map<std::string, Claim> claims_;
  std::set<uint64_t> under_way_;
  uint64_t serials_ = 0;
  Signal has_ended_;
};

}  // namespace cellar::sites
