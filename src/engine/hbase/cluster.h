#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>

#include "base/bytes.h"
#include "engine/hbase/batcher.h"
#include "engine/hbase/meta_table.h"

namespace cellar::hbase {

// What the gateway remembers of a table. Any of it may be out of date.
struct KnownTable {
  explicit KnownTable(TableName table) : name(std::move(table)) {}

  void Forget() {
    locations.Clear();
    schema_read_at.reset();
  }

  TableName name;
  Locations locations;
  Budget locating{1};
  // The last failure of a lookup, which those share that were waiting by that time.
  std::exception_ptr lookup_failure;
  Deadline lookup_failed_at;

  // The hidden one is not among them.
  std::vector<std::string> families;
  bool takes_tokens = false;
  std::optional<Deadline> schema_read_at;
  Budget reading_schema{1};
  // HBase replaces a schema whole, so two changes at once would lose one.
  Budget changing_schema{1};

  // About the size of its larger rows, which decides how many are asked for at once.
  size_t row_bytes = 256 * kKiB;
};
using TablePointer = std::shared_ptr<KnownTable>;

// What a region server's clock said, and when.
struct ClockReading {
  Timestamp time = 0;
  Clock::time_point at;
};

// Gets work to the region that has its row, wherever that is by then. Only the loop's thread may use it.
class Cluster {
 public:
  Cluster(const Options& options, net::ClientLoop& loop, ThreadPool& pool)
      : options_(options), loop_(loop), pool_(pool), registry_(Registry::Of(options.url, connections_, pool)) {}

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Deadline NewDeadline() const { return Clock::now() + options_.timeout; }
  net::ClientLoop& loop() { return loop_; }
  ThreadPool& pool() { return pool_; }
  Connections& connections() { return connections_; }
  Registry& registry() { return *registry_; }
  MetaTable& meta() { return meta_; }
  std::optional<ClockReading>& clock_reading() { return clock_reading_; }

  TablePointer Table(const TableName& name);

  // One attempt. The result has a server. Throws Setback, kTableNotFound or kTableDisabled.
  Task<LocationPointer> Locate(KnownTable& table, Place place, Deadline deadline);

  // Tries until the deadline. After kOutcomeUnknown a write may have been applied, and after any other failure it has
  // not, unless it is repeatable.
  Task<> Perform(KnownTable& table, Action& action, Deadline deadline);

  // A scan takes one of these while it waits for a page from the location's server.
  Budget& PageTurns(const Location& location) { return ServerOf(location).page_turns; }

 private:
  struct Server {
    // A server has 30 threads for calls by default. More pages than that would only pile up in its memory.
    static constexpr size_t kPagesMax = 32;

    Server(net::ClientLoop& loop, Connections& connections, size_t lanes)
        : reads(loop, connections, lanes), writes(loop, connections, lanes), page_turns(kPagesMax / lanes) {}

    // Apart, so that a stalled log holds up no read.
    Batcher reads;
    Batcher writes;
    Budget page_turns;
  };

  Server& ServerOf(const Location& location) {
    return servers_.try_emplace(location.server_text, loop_, connections_, options_.threads).first->second;
  }
  Task<LocationPointer> LookUp(KnownTable& table, Place place, Deadline deadline);
  Task<> Attempt(KnownTable& table, Action& action, Deadline deadline, bool& is_alone);

  Options options_;
  net::ClientLoop& loop_;
  ThreadPool& pool_;
  Connections connections_{loop_};
  std::unique_ptr<Registry> registry_;
  MetaTable meta_{connections_, *registry_};
  absl::node_hash_map<std::string, TablePointer> tables_;
  size_t tables_to_prune_at_ = 0;
  std::optional<ClockReading> clock_reading_;
  absl::node_hash_map<std::string, Server> servers_;
};

}  // namespace cellar::hbase
