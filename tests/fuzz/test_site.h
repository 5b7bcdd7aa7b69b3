#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/simulated_sites.h"

namespace cellar::fuzz {

// A key of each kind, with updates in JSON. An object's are its values.
struct UsualKey {
  KeyName name;
  std::vector<std::string> updates;
};
const std::vector<UsualKey>& UsualKeys();

// One run of a simulated server, on its own copy of a store.
class TestSite {
 public:
  using Answer = std::function<Task<std::string>(std::string request)>;

  TestSite(test::Timeline& timeline, test::Place stored);
  ~TestSite();

  // Its calls, other than polls, go to `answer`.
  void Dial(const Answer& answer);
  sites::Site& site() { return server_.site; }
  // The store as a clean stop leaves it.
  test::Place Stop();

  void CreateTypes();
  void ChangeProps();
  // An empty update deletes the key.
  void Write(const KeyName& key, const std::string& update, const std::optional<std::string>& context = {});
  struct Value {
    std::string text;
    std::string context;
  };
  // Fails if a value has not the shape of its kind.
  Value Read(const KeyName& key);

  // Every key that has changed during this run can be read, listed, written and deleted.
  void CheckChangedKeys(const test::Place& before);

 private:
  void CheckKey(const KeyName& key);

  test::Timeline& timeline_;
  test::Place place_;
  test::Server server_;
  bool is_stopped_ = false;
};

// The stores of two sites, with the usual keys.
struct History {
  History();

  // The first, before it had a peer.
  test::Place lone;
  // They have been in step, and have since been written apart.
  test::Place ours;
  test::Place theirs;
};

// Runs `call`, which may only be refused.
void MayBeRefused(std::string_view promise, const std::function<void()>& call);

}  // namespace cellar::fuzz
