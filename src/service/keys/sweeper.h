#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "service/keys/key_store.h"

namespace cellar {

// Deletes the cells inside a set or map that has been removed, be it a field or a whole key. The removal hid them all
// at once, so this changes no value, and can take many small writes.
class Sweeper {
 public:
  explicit Sweeper(KeyStore& store) : store_(store) {}

  struct Field {
    std::string path;  // Empty for the whole key.
    crdt::Clock sweeping;
  };

  // Returns at once if the same sweep is running. A failure is only logged: the removal has been made, and the next
  // call that finds the field sweeping starts again.
  Task<> Sweep(const std::string& row, const Field& field);
  // Carries out every removal that the field has noted, another site's too. It throws its failure.
  Task<> SweepAll(const std::string& row, const Field& field);

 private:
  bool Claim(const std::string& name);
  Task<bool> Settle(const std::string& row, const Field& field, std::vector<std::string>& paths, bool more);

  KeyStore& store_;
  std::mutex mutex_;
  std::set<std::string> running_;
};

}  // namespace cellar
