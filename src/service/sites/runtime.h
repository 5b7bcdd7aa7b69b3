#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "base/executor.h"

// All that replication needs of the world besides a store, so that a simulation can stand in for it.
namespace cellar::sites {

using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

class Runtime {
 public:
  virtual ~Runtime() = default;

  // The one thread on which replication runs. Only it may call At().
  virtual Executor& executor() = 0;
  virtual void At(Time time, std::function<void()> work) = 0;

  virtual Time Now() = 0;
  virtual uint64_t WallMicros() = 0;
  virtual uint64_t Random() = 0;
};

// A way to reach another site. A request may be lost, repeated or overtaken. Used on the runtime's thread.
class Link {
 public:
  virtual ~Link() = default;

  // Several calls may be under way. Each ends within some time, or throws Error.
  virtual Task<std::string> Call(std::string request) = 0;
  // Fails the calls under way, and all later ones.
  virtual void Close() = 0;
  [[nodiscard]] virtual bool is_closed() const = 0;
  // Empty if the other site opened it.
  [[nodiscard]] virtual std::string address() const = 0;
};

}  // namespace cellar::sites
