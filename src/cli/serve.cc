#include "cli/serve.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <thread>

#include "base/file_descriptor.h"
#include "base/scheduling.h"
#include "cli/announce.h"
#include "cli/backup_commands.h"
#include "cli/site_thread.h"
#include "engine/embedded/embedded_engine.h"
#include "engine/hbase/hbase_engine.h"
#include "monitor/checks.h"
#include "monitor/figures.h"
#include "monitor/port.h"
#include "monitor/record.h"
#include "net/announcer.h"
#include "net/refusal.h"
#include "net/server.h"
#include "protocol/admin/admin.h"
#include "protocol/rest/session.h"
#include "protocol/riak_http/session.h"
#include "protocol/riak_pb/session.h"
#include "protocol/thrift/session.h"
#include "service/copy/copy.h"
#include "service/services.h"

namespace cellar {
namespace {

constexpr size_t kSpoolDiskBytesMax = 16 * kGiB;
// Code, stacks and the allocator's records.
constexpr size_t kProgramBytes = 16 * kMiB;
// The most that one takes outside the other shares: buffers, a small call and its reply.
constexpr size_t kConnectionBytes = 24 * kKiB;
constexpr size_t kTlsConnectionBytes = 64 * kKiB;

// How --memory is shared out. docs/limits.md has the same table.
struct MemoryPlan {
  size_t total;
  size_t row_cache = total / 100 * 28;
  size_t block_cache = total / 100 * 12;
  // Larger ones would only make a restart after a crash slower.
  size_t memtables = std::min(total / 100 * 20, 192 * kMiB);
  // The most that they read ahead, as engine/embedded/database.cc sets it.
  size_t compactions = memtables / 8 * 3;
  size_t requests = total / 100 * 15;
  size_t spools = total / 100 * 10;
  size_t scanners = total / 100 * 5;

  size_t request_bytes_max = std::min(total / 8, 256 * kMiB);
  size_t rewrite_bytes_max = std::max(total / 8, 32 * kMiB);
  // Each can hold a largest cell twice over.
  size_t pool_threads = std::clamp<size_t>(total / (32 * kMiB), 4, 64);
  // For each peer.
  size_t backlog = std::min(total / 128, 32 * kMiB);
  size_t connections = std::max(total / 4, 64 * kMiB);
  size_t schemas = std::max(total / 32, 8 * kMiB);
  // As net/long_heads.cc takes it.
  size_t long_heads = request_bytes_max / 4;
};

// Returns how many descriptors connections may take.
size_t RaiseFileLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  // Each time the kernel doubles its table of descriptors, every thread that opens one waits tens of milliseconds.
  constexpr rlim_t kPresizedMax = 65536;
  const FileDescriptor last(
      ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, static_cast<int>(std::min(limit.rlim_cur, kPresizedMax) - 1)));
  // The rest are for the store's files and the spools.
  return limit.rlim_cur / 4 * 3;
}

std::unique_ptr<Engine> OpenEngine(const ServeOptions& options, const MemoryPlan& memory, ThreadPool& pool) {
  if (!options.hbase) {
    const embedded::Options store{options.data,     memory.block_cache,       memory.row_cache,
                                  memory.memtables, memory.rewrite_bytes_max, options.token_window,
                                  memory.schemas};
    return std::make_unique<embedded::EmbeddedEngine>(store, pool);
  }
  std::filesystem::create_directories(options.data);
  // What would cache rows holds those that scanners have read ahead.
  return hbase::Connect({*options.hbase, options.hbase_timeout, options.token_window, memory.row_cache,
                         memory.rewrite_bytes_max, options.hbase_threads},
                        pool);
}

void AddUsage(const MemoryPlan& memory, const net::Resources& resources, Scanners::Usage scanners,
              monitor::Report& report) {
  const SpoolSpace& spools = resources.spools;
  report.Gauge("cellar_scanners", "Scanners that clients hold open.", scanners.open, {});
  report.Gauge("cellar_memory_budget_bytes", "The value of --memory.", memory.total, {});
  report.Memory("requests", resources.requests.used(), resources.requests.total());
  report.Memory("spools", spools.memory.used(), spools.memory.total());
  report.Memory("scanners", scanners.bytes, memory.scanners);
  report.Gauge("cellar_spooled_bytes", "Requests and replies that have overflowed to disk.", spools.disk.used(), {});
  std::error_code failure;
  if (const auto space = std::filesystem::space(spools.directory, failure); !failure) {
    report.Gauge("cellar_disk_free_bytes", "Free space where the data directory is.", space.available, {});
  }
}

// The caches have what the other shares leave of the budget, until the result is destroyed.
std::jthread KeepCachesWithin(const MemoryPlan& memory, Engine& engine, std::function<size_t()> clients_bytes) {
  auto* const store = dynamic_cast<embedded::EmbeddedEngine*>(&engine);
  if (!store) return {};
  return std::jthread([&memory, store, clients_bytes = std::move(clients_bytes)](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kInterval(50);
    const size_t reserved = kProgramBytes + memory.memtables + memory.compactions + memory.schemas + memory.long_heads;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopping;
    while (!stopping.wait_for(lock, stop, kInterval, [&stop] { return stop.stop_requested(); })) {
      store->FitCachesInto(memory.total - std::min(memory.total, reserved + clients_bytes()));
    }
  });
}

void Apply(Security security, Access& access, net::Server& server) {
  if (security.users) access.SetUsers(std::move(*security.users));
  if (security.tls) server.UseTls(*security.tls);
}

void Reload(const SecurityOptions& options, Access& access, net::Server& server) {
  try {
    Apply(Security::Load(options), access, server);
    spdlog::info("reloaded the users and certificates");
  } catch (const std::exception& failure) {
    spdlog::error("keeping the users and certificates as they were: {}", failure.what());
  }
}

}  // namespace

std::map<std::string, net::Address> ListenersOf(const ServeOptions& options) {
  std::map<std::string, net::Address> listeners;
  for (const auto& [name, address] : {std::pair("thrift", options.thrift),
                                      {"rest", options.rest},
                                      {"riak-http", options.riak_http},
                                      {"riak-pb", options.riak_pb},
                                      {"admin", options.admin}}) {
    if (address) listeners[name] = *address;
  }
  return listeners;
}

Security LoadSecurity(const ServeOptions& options) {
  for (const auto& [name, address] : ListenersOf(options)) RefuseExposure(options.security, name, address);
  return Security::Load(options.security);
}

void Serve(const ServeOptions& options) {
  // A closed log pipe or a file size limit must fail a call, not end the server. Nor must an early reload.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGHUP}) std::ignore = std::signal(signal, SIG_IGN);
  Security security = LoadSecurity(options);
  const MemoryPlan memory{options.memory_bytes};
  const size_t connection_bytes = security.tls ? kTlsConnectionBytes : kConnectionBytes;
  const size_t connections_max = std::min(memory.connections / connection_bytes, RaiseFileLimit());

  ThreadPool pool(memory.pool_threads, "cellar-pool");
  const std::unique_ptr<Engine> engine = OpenEngine(options, memory, pool);
  RunBlocking(copy::RequireNoUnfinishedCopy(*engine, options.hbase.has_value()));
  SiteThread replication(*engine, options, memory.backlog);
  Services services(*engine, pool, {options.scanner_timeout, memory.scanners}, replication.site());
  const absl::Cleanup stopped = [&replication] { replication.Stop(); };
  RunBlocking(services.Start());
  OfferBackups(services.backups, *engine, options.backups);
  services.about.settings.token_window = options.token_window;

  SpoolSpace spools{options.data, Budget(memory.spools), Budget(kSpoolDiskBytesMax), pool};
  Budget requests(memory.requests);
  const net::Resources resources{spools, requests, memory.request_bytes_max};
  const auto login_timeout = security.users ? std::optional(options.security.login_timeout) : std::nullopt;
  net::Server server({UsableCores(), connections_max, login_timeout}, resources);
  services.access.settings = {security.tls.has_value(), options.security.takes_clear_passwords};
  Apply(std::move(security), services.access, server);

  const std::jthread cache_keeper = KeepCachesWithin(memory, *engine, [&] {
    return (server.open_connections() * connection_bytes) + requests.used() + spools.memory.used() +
           services.scanners.usage().bytes;
  });
  const monitor::Source figures([&](monitor::Report& report) {
    report.Gauge("cellar_info", "Always 1.", 1,
                 {{"version", CELLAR_VERSION}, {"engine", options.hbase ? "hbase" : "embedded"}});
    monitor::AddCommonFigures(report);
    report.Gauge("cellar_connections_limit", "The most that may be open, on all ports.", connections_max, {});
    AddUsage(memory, resources, services.scanners.usage(), report);
    replication.AddFigures(report);
  });
  monitor::setup = {CELLAR_VERSION, options.hbase.has_value(), connections_max};
  monitor::SetSlowTime(options.slow_time);
  Listening listening;
  const auto listen = [&](const char* name, const std::optional<net::Address>& address, auto serve, auto refusal,
                          Caller::Trust trust = Caller::Trust::kCredentials) {
    if (!address) return;
    const net::Handler handler{
        [&services, serve](net::Connection& connection, net::LoginWatch& login) {
          return serve(connection, services, login);
        },
        [&services, trust](const Channel& channel) { return Caller(services.access, channel, trust).is_logged_in(); },
        refusal};
    listening[name] = server.Listen(monitor::AddPort(name), *address, handler);
    spdlog::info("{} listening on {}", name, listening[name].text());
  };
  listen("thrift", options.thrift, &thrift::Serve, nullptr, thrift::kTrust);
  listen("rest", options.rest, &rest::Serve, &net::HttpRefusal);
  listen("riak-http", options.riak_http, &riak_http::Serve, &net::JsonHttpRefusal);
  listen("riak-pb", options.riak_pb, &riak_pb::Serve, &riak_pb::Refusal);
  listen("admin", options.admin, &admin::Serve, &net::HttpRefusal);
  if (listening.contains("riak-http")) services.about.settings.riak_http_port = listening["riak-http"].port;

  std::optional<net::Announcer> announcer;
  if (options.announce) {
    announcer.emplace(RegistrationOf(options, *options.announce, listening, RunBlocking(engine->ClusterId())));
  }
  replication.DialPeers();
  const auto withdraw = [&] {
    services.site.HangUp();
    if (announcer) announcer->Withdraw();
  };
  server.Run(withdraw, [&] { Reload(options.security, services.access, server); });
}

}  // namespace cellar
