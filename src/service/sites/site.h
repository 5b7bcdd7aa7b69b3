#pragma once

#include <memory>
#include <string>

#include "engine/engine.h"
#include "service/keys/host_site.h"
#include "service/sites/runtime.h"
#include "service/sites/settings.h"
#include "service/sites/status.h"

namespace cellar {
class Buckets;
class IndexEntries;
class KeyStore;
class Sweeper;
}  // namespace cellar

namespace cellar::sites {

// This server's part in replicating keys between sites. Callable from any executor. The runtime must run until Stop()
// has returned, and nothing of it once this is destroyed.
class Site {
 public:
  Site(Engine& engine, Runtime& runtime, Settings settings);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site();

  [[nodiscard]] HostSite& host();

  // Call it once, when their tables exist and before any key is written.
  Task<> Start(KeyStore& keys, Sweeper& sweeper, Buckets& buckets, IndexEntries& index_entries);
  // Closes the links, and ends all work.
  Task<> Stop();
  // Call it after Stop(), when no write can follow. It spares each key a new actor after the next start.
  Task<> RecordCleanStop();

  // Replicates both ways with whichever site answers at some address. `open` gives a new link to it each time.
  void Dial(std::function<std::shared_ptr<Link>()> open);
  // Ends the calls of other sites that only wait for news, so that the server can stop.
  void HangUp();
  // What the other end of a link gets for its call.
  Task<std::string> Answer(std::string request);

  Task<SiteStatus> Status();
  // By name or id. The others then forget deleted data without waiting for it, and never hear from it again.
  Task<> Retire(std::string site);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace cellar::sites
