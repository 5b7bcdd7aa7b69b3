#include "service/access/user_services.h"

#include "service/services.h"

namespace cellar {

Task<ServerInfo> GuardedAbout::Describe() {
  caller_.RequireLogin();
  return about_.Describe();
}

std::map<std::string, uint64_t> GuardedAbout::KeyFigures() {
  if (!caller_.Has(Rights::kMetrics)) return {};
  return stats_.Figures(KeyStats::Clock::now());
}

void GuardedAbout::CountPbConnection(bool opened) {
  if (opened) {
    ++stats_.pb_connections_total;
    ++stats_.pb_connections_open;
  } else {
    --stats_.pb_connections_open;
  }
}

UserServices::UserServices(Services& services, const Channel& channel, Caller::Trust trust)
    : caller(services.access, channel, trust),
      about(services.about, services.key_stats, caller),
      tables(services.tables, caller),
      scanners(services.scanners, caller),
      schemas(services.schemas, caller),
      buckets(services.buckets, caller),
      data_types(services.data_types, caller),
      objects(services.objects, caller),
      listings(services.keys, services.indexes, caller) {}

}  // namespace cellar
