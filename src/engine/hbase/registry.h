#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/thread_pool.h"
#include "engine/hbase/options.h"
#include "engine/hbase/rpc_connection.h"

namespace cellar::hbase {

// Of a server that the cluster names. Its text goes into messages and the log, so it must be plain. Throws Setback.
net::Address ServerAddress(std::string_view host, uint32_t port);

// Says where a cluster's master and its table of regions are just now. Each call is one attempt, and throws Setback.
class Registry {
 public:
  static std::unique_ptr<Registry> Of(const ClusterUrl& url, Connections& connections, ThreadPool& pool);
  virtual ~Registry() = default;

  virtual Task<net::Address> FindMaster(Deadline deadline) = 0;
  virtual Task<net::Address> FindMeta(Deadline deadline) = 0;
  virtual Task<std::string> ClusterId(Deadline deadline) = 0;
};

}  // namespace cellar::hbase
