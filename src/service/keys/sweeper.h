#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "service/keys/key_store.h"

namespace cellar {

// Deletes the cells inside a removed set or map field. The removal hid them all at once, so this changes no value, and
// can take many small writes.
class Sweeper {
 public:
  explicit Sweeper(KeyStore& store) : store_(store) {}

  struct Field {
    std::string path;
    crdt::Clock sweeping;
  };

  // A failure is only logged: the removal has been made, and the next whole read of the key finds what is left.
  Task<> Sweep(const std::string& row, const Field& field);

  // If so, a field that is sweeping has been left unfinished.
  [[nodiscard]] bool idle() const { return running_ == 0; }

 private:
  Task<bool> Settle(const std::string& row, const Field& field, std::vector<std::string>& paths, bool more);

  KeyStore& store_;
  std::atomic<int> running_ = 0;
};

}  // namespace cellar
