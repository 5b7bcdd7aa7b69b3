#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "fuzz_input.pb.h"

namespace cellar::fuzz {

// Feeds inputs to some of Cellar's parsers, and to the real code behind them.
class Target {
 public:
  virtual ~Target() = default;

  // Ends the process at a fault.
  virtual void Run(const Input& input) = 0;
  // Those that only the target can make. seeds.py has the others.
  virtual std::vector<Input> Seeds() { return {}; }
};

std::unique_ptr<Target> NewThriftTarget();
std::unique_ptr<Target> NewRestTarget();
std::unique_ptr<Target> NewRiakHttpTarget();
std::unique_ptr<Target> NewRiakPbTarget();
std::unique_ptr<Target> NewFilterTarget();
std::unique_ptr<Target> NewContextTarget();
std::unique_ptr<Target> NewPeerTarget();
std::unique_ptr<Target> NewHBaseTarget();
std::unique_ptr<Target> NewImportTarget();

// Prints the promise and the bytes that break it, and aborts.
[[noreturn]] void Fail(std::string_view promise, std::string_view evidence);
inline void Require(bool holds, std::string_view promise, std::string_view evidence = {}) {
  if (!holds) Fail(promise, evidence);
}

}  // namespace cellar::fuzz
