#include "monitor/figures.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

#include "monitor/outcomes.h"
#include "monitor/port.h"

namespace cellar::monitor {
namespace {

const std::chrono::duration<double> kStartTime = std::chrono::system_clock::now().time_since_epoch();

void AddOperation(const Operation& operation, Report& report) {
  const Histogram::Totals times = operation.times.Sum();
  const Report::Labels labels = {{"protocol", operation.protocol}, {"operation", operation.name}};
  report.Total("cellar_requests_total", "Requests answered, with or without an error.", times.count, labels);
  // Most operations are never used, and their empty buckets would be thousands of series.
  if (times.count == 0) return;
  report.Times("cellar_request_duration_seconds", "From a request's arrival until its reply is ready.", times, labels);
  for (size_t code = 0; code < kCodeCount; ++code) {
    const uint64_t count = operation.failures[code].count;
    if (count == 0) continue;
    report.Total(
        "cellar_request_errors_total", "Requests that were refused or failed.", count,
        {{"protocol", operation.protocol}, {"operation", operation.name}, {"error", NameOf(static_cast<Code>(code))}});
  }
}

void AddPortFigures(const Port& port, Report& report) {
  const Port::Counts counts = port.counts();
  report.Gauge("cellar_connections", "Open connections.", counts.open, {{"port", port.name()}});
  report.Total("cellar_connections_accepted_total", "Connections accepted.", counts.accepted, {{"port", port.name()}});
  for (size_t closing = 0; closing < kClosingNames.size(); ++closing) {
    report.Total("cellar_connections_closed_total", "Connections that ended early.", counts.closed[closing],
                 {{"port", port.name()}, {"reason", kClosingNames[closing]}});
  }
}

void AddProcess(Report& report) {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  report.Gauge("process_resident_memory_bytes", "Memory that the process holds.", resident_pages * ::getpagesize(), {});
  report.Total("process_cpu_seconds_total", "User and system time.", static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
               {});
  report.Gauge("process_start_time_seconds", "When the process started, since 1970.", kStartTime.count(), {});
}

}  // namespace

void AddCommonFigures(Report& report) {
  for (const Operation* operation : AllOperations()) AddOperation(*operation, report);
  report.Total("cellar_failed_conditions_total", "Writes that were not made because their condition did not hold.",
               failed_conditions.Sum(), {});
  report.Total("cellar_token_replays_total", "Retries that were given the first attempt's answer.", token_replays.Sum(),
               {});
  for (const Port* port : AllPorts()) AddPortFigures(*port, report);
  AddProcess(report);
}

}  // namespace cellar::monitor
