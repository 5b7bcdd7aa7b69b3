#pragma once

#include "service/about.h"
#include "service/access/caller.h"
#include "service/access/guarded_keys.h"
#include "service/access/guarded_schemas.h"
#include "service/access/guarded_tables.h"

namespace cellar {

struct Services;

// What the server says of itself, to any user.
class GuardedAbout {
 public:
  GuardedAbout(About& about, KeyStats& stats, Caller& caller) : about_(about), stats_(stats), caller_(caller) {}

  Task<ServerInfo> Describe();
  // Empty without the right to metrics.
  std::map<std::string, uint64_t> KeyFigures();
  void CountPbConnection(bool opened);

 private:
  About& about_;
  KeyStats& stats_;
  Caller& caller_;
};

// All that one connection can ask for. Each call checks the caller's rights before it passes on to the service of the
// same name, and throws as Caller does. The protocols that carry data never see Services itself, so they cannot forget.
struct UserServices {
  UserServices(Services& services, const Channel& channel, Caller::Trust trust = Caller::Trust::kCredentials);
  UserServices(const UserServices&) = delete;
  UserServices& operator=(const UserServices&) = delete;

  Caller caller;
  GuardedAbout about;
  GuardedTables tables;
  GuardedScanners scanners;
  GuardedSchemas schemas;
  GuardedBuckets buckets;
  GuardedDataTypes data_types;
  GuardedObjects objects;
  GuardedListings listings;
};

}  // namespace cellar
