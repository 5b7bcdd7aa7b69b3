#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <string>

#include "loadgen/measure.h"
#include "loadgen/options.h"
#include "loadgen/rest/workloads.h"
#include "loadgen/riak/workloads.h"
#include "loadgen/thrift2/workloads.h"

namespace cellar::bench {
namespace {

const Workloads kWorkloads = riak::WithWorkloads({
    {"load", thrift2::NewLoad},
    {"get", thrift2::NewGet},
    {"put", thrift2::NewPut},
    {"increment", thrift2::NewIncrement},
    {"hot-increment", thrift2::NewHotIncrement},
    {"check-and-put", thrift2::NewCheckAndPut},
    {"scan", thrift2::NewScan},
    {"prefix-scan", thrift2::NewPrefixScan},
    {"value-scan", thrift2::NewValueScan},
    {"rest-load", rest::NewLoad},
    {"rest-put", rest::NewPut},
    {"rest-get", rest::NewGet},
});

void Describe(CLI::App& app, std::string& workload, Options& options) {
  const CLI::Range count(1, 1'000'000'000);
  app.option_defaults()->always_capture_default();
  app.add_option("endpoint", options.endpoint,
                 "HOST:PORT of a Thrift 2 server (framed, binary), or of the API that rest-*, riak-* and pb-* name")
      ->required();
  app.add_option("-w,--workload", workload, "load and rest-load drop and refill the tables that the others need")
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
  app.add_flag("--tokens", options.tokens, "Give each Thrift put and increment a retry token");
  app.add_option("--server-pid", options.server_pid, "Also report this process's CPU time");
  app.add_option("--backend-pid", options.backend_pids, "And these processes' together, such as region servers");
}

void PrintJson(const Measurement& result) {
  fmt::print(R"({{"calls": {}, "per_second": {:.1f}, "p50_ms": {:.3f}, "p99_ms": {:.3f}, )"
             R"("client_cpu_us_per_call": {:.1f}, "server_cpu_us_per_call": {:.1f}, )"
             R"("backend_cpu_us_per_call": {:.1f}, "lag_p50_ms": {:.3f}, "lag_p99_ms": {:.3f}}})"
             "\n",
             result.calls, result.per_second, result.p50_ms, result.p99_ms, result.client_cpu_us_per_call,
             result.server_cpu_us_per_call, result.backend_cpu_us_per_call, result.lag_p50_ms, result.lag_p99_ms);
}

int Main(int argc, char** argv) {
  CLI::App app("Runs one workload against a server, checks every reply, and prints the result as JSON.");
  std::string workload;
  Options options;
  Describe(app, workload, options);
  CLI11_PARSE(app, argc, argv);
  try {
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
