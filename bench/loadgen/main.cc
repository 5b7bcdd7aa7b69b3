#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <exception>
#include <string>

#include "loadgen/measure.h"
#include "loadgen/options.h"
#include "loadgen/ping.h"
#include "loadgen/riak/workloads.h"
#include "loadgen/table/workloads.h"
#include "loadgen/thrift/workloads.h"

namespace cellar::bench {
namespace {

const Workloads kWorkloads = table::WithWorkloads(riak::WithWorkloads({
    {"increment", thrift::NewIncrement},
    {"hot-increment", thrift::NewHotIncrement},
    {"check-and-put", thrift::NewCheckAndPut},
    {"prefix-scan", thrift::NewPrefixScan},
    {"value-scan", thrift::NewValueScan},
    {"ping", [](const Options& options) { return std::make_unique<Pings>(options); }},
}));

template <typename Choice, typename Target>
void AddChoice(CLI::App& app, const std::string& name, Target& target, const std::map<std::string, Choice>& choices,
               const std::string& description) {
  const auto choose = [&target, choices](const std::string& text) { target = choices.at(text); };
  app.add_option_function<std::string>(name, choose, description)->check(CLI::IsMember(choices));
}

void Describe(CLI::App& app, std::string& workload, Options& options) {
  const CLI::Range count(1, 1'000'000'000);
  app.option_defaults()->always_capture_default();
  app.add_option("endpoint", options.endpoint,
                 "HOST:PORT of Thrift 2, of the API that thrift1-*, rest-*, riak-* and pb-* name, or for ping of Redis")
      ->required();
  app.add_option("-w,--workload", workload, "load and *-load refill the tables that the others need")
      ->required()
      ->check(CLI::IsMember(kWorkloads));
  app.add_option("-c,--connections", options.connections, "Each has one call in flight")->check(count);
  app.add_option("--rate", options.calls_per_second, "Calls a second, or 0 for as many as are answered");
  app.add_option("--replica", options.replica,
                 "HOST:PORT of the same API at another site: Riak's increments, set-add and map-update time their way "
                 "there, and check it too");
  app.add_option("-d,--duration", options.duration_seconds, "Seconds; a load runs until it is done")
      ->check(CLI::Range(0.001, 86'400.0));
  app.add_option("--pause", options.pause_seconds,
                 "Seconds to wait before measuring, after a load has dropped its table")
      ->check(CLI::Range(0.0, 86'400.0));
  app.add_option("--threads", options.threads, "Threads to share the connections among")->check(count);
  app.add_option("--table", options.table, "The table to use; REST adds _rest");
  app.add_option("--rows", options.rows, "Rows in the table, or Riak keys")->check(count);
  app.add_option("--cells", options.cells_per_row, "Cells in a row; over REST always one")->check(count);
  app.add_option("--value-size", options.value_bytes, "Bytes in a cell")->check(count);
  app.add_option("--versions", options.versions, "Versions of each cell that Thrift 2 writes")->check(count);
  app.add_option("--read-versions", options.read_versions, "How many of them its gets read")->check(count);
  app.add_option("--batch", options.batch_rows, "Rows in a scan or multi-get")->check(count);
  app.add_option("--depth", options.map_depth, "Maps within one another, for map-update")->check(count);
  app.add_flag("--one-column", options.one_column, "Get or put one column of a row");
  app.add_flag("--zipfian", options.zipfian, "Skew the keys of rows and objects, as ycsb-* always do");
  AddChoice<Transport>(app, "--transport", options.transport,
                       {{"framed", Transport::kFramed}, {"buffered", Transport::kBuffered}, {"http", Transport::kHttp}},
                       "Thrift's; framed by default");
  app.add_flag("--compact", options.compact, "Thrift's compact protocol, in place of the binary one");
  AddChoice<Format>(
      app, "--format", options.format,
      {{"json", Format::kJson}, {"xml", Format::kXml}, {"protobuf", Format::kProtobuf}, {"raw", Format::kRaw}},
      "REST's; by default writes are raw, and reads JSON");
  app.add_option("--tls-ca", options.tls_ca, "Use TLS, and trust the authority in this file");
  app.add_option("--user", options.user, "Log in as this user");
  app.add_option("--password", options.password, "The user's; other programs can see it");
  app.add_option("--interval", options.interval_seconds, "Seconds in each stretch, of which the worst is reported")
      ->check(CLI::Range(0.001, 86'400.0));
  app.add_flag("--tokens", options.tokens, "Give each Thrift put and increment a retry token");
  app.add_option("--server-pid", options.server_pid, "Also report this process's CPU time");
  app.add_option("--backend-pid", options.backend_pids, "And these processes' together, such as region servers");
}

void PrintJson(const Measurement& result) {
  fmt::print(R"({{"calls": {}, "per_second": {:.1f}, "worst_per_second": {:.1f}, "p50_ms": {:.4f}, "p99_ms": {:.4f}, )"
             R"("client_cpu_us_per_call": {:.1f}, "server_cpu_us_per_call": {:.1f}, )"
             R"("backend_cpu_us_per_call": {:.1f}, "lag_p50_ms": {:.3f}, "lag_p99_ms": {:.3f}}})"
             "\n",
             result.calls, result.per_second, result.worst_per_second, result.p50_ms, result.p99_ms,
             result.client_cpu_us_per_call, result.server_cpu_us_per_call, result.backend_cpu_us_per_call,
             result.lag_p50_ms, result.lag_p99_ms);
}

int Main(int argc, char** argv) {
  CLI::App app("Runs one workload against a server, checks every reply, and prints the result as JSON.");
  std::string workload;
  Options options;
  Describe(app, workload, options);
  CLI11_PARSE(app, argc, argv);
  try {
    // OpenSSL sends without MSG_NOSIGNAL.
    std::signal(SIGPIPE, SIG_IGN);
    RaiseFileLimit();
    PrintJson(Measure(*kWorkloads.at(workload)(options), options));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "cellar-bench: {} on {}: {}\n", workload, options.endpoint, error.what());
    return 1;
  }
}

}  // namespace
}  // namespace cellar::bench

int main(int argc, char** argv) { return cellar::bench::Main(argc, argv); }
