#pragma once

#include <cstdint>

#include "loadgen/options.h"
#include "loadgen/workload.h"

namespace cellar::bench {

struct Measurement {
  uint64_t calls = 0;
  double per_second = 0;        // Calls, or the workload's items if it has a total.
  double worst_per_second = 0;  // Calls, in the slowest whole Options::interval_seconds; zero if there was none.
  double p50_ms = 0;
  double p99_ms = 0;
  double client_cpu_us_per_call = 0;
  double server_cpu_us_per_call = 0;   // Zero without Options::server_pid.
  double backend_cpu_us_per_call = 0;  // Of all Options::backend_pids together.
  // Zero without Options::replica.
  double lag_p50_ms = 0;
  double lag_p99_ms = 0;
};

// Prepares, runs and verifies the workload. Each connection sends its next call once the last is answered, and
// Options::calls_per_second allows.
Measurement Measure(Workload& workload, const Options& options);

}  // namespace cellar::bench
