#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "monitor/tally.h"

namespace cellar::monitor {

// The figures of one scrape. Those of one name may be added in any order. docs/monitoring.md lists every name.
class Report {
 public:
  // A value must come from a small set, and never from a client.
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  virtual ~Report() = default;

  virtual void Gauge(std::string_view name, std::string_view help, double value, Labels labels) = 0;
  // One that only grows.
  virtual void Total(std::string_view name, std::string_view help, double value, Labels labels) = 0;
  virtual void Times(std::string_view name, std::string_view help, const Histogram::Totals& times, Labels labels) = 0;

  // One of the shares of --memory.
  void Memory(std::string_view part, size_t used, size_t limit);
};

// Adds figures to every scrape for as long as it lives. The function runs on any thread, and may block briefly.
class Source {
 public:
  explicit Source(std::function<void(Report&)> add);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

 private:
  std::function<void(Report&)> add_;
};

// The figures of all sources, in Prometheus's text format. It may block.
std::string Scrape();

}  // namespace cellar::monitor
