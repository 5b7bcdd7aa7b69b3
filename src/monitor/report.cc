#include "monitor/report.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <vector>

namespace cellar::monitor {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

class PrometheusReport final : public Report {
 public:
  void Gauge(std::string_view name, std::string_view help, double value, Labels labels) override {
    Add(name, help, MetricType::Gauge, labels).gauge.value = value;
  }

  void Total(std::string_view name, std::string_view help, double value, Labels labels) override {
    Add(name, help, MetricType::Counter, labels).counter.value = value;
  }

  void Times(std::string_view name, std::string_view help, const Histogram::Totals& times, Labels labels) override {
    auto& histogram = Add(name, help, MetricType::Histogram, labels).histogram;
    histogram.sample_sum = times.sum.count();
    for (size_t bucket = 0; bucket < Histogram::kBuckets; ++bucket) {
      histogram.sample_count += times.buckets[bucket];
      const bool is_last = bucket == Histogram::kBoundsUs.size();
      const double bound = is_last ? std::numeric_limits<double>::infinity() : Histogram::kBoundsUs[bucket] / 1e6;
      histogram.bucket.push_back({histogram.sample_count, bound});
    }
  }

  [[nodiscard]] std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  prometheus::ClientMetric& Add(std::string_view name, std::string_view help, MetricType type, Labels labels) {
    const auto found = std::ranges::find(families_, name, &MetricFamily::name);
    MetricFamily& family =
        found != families_.end() ? *found : families_.emplace_back(std::string(name), std::string(help), type);
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    for (const auto& [label, value] : labels) metric.label.push_back({std::string(label), std::string(value)});
    return metric;
  }

  std::vector<MetricFamily> families_;
};

struct Sources {
  std::mutex mutex;
  std::vector<const std::function<void(Report&)>*> all;
};

Sources& TheSources() {
  static Sources sources;
  return sources;
}

}  // namespace

void Report::Memory(std::string_view part, size_t used, size_t limit) {
  Gauge("cellar_memory_used_bytes", "Memory in use, by share of the budget.", used, {{"part", part}});
  Gauge("cellar_memory_limit_bytes", "The size of each share of the budget.", limit, {{"part", part}});
}

Source::Source(std::function<void(Report&)> add) : add_(std::move(add)) {
  const std::lock_guard lock(TheSources().mutex);
  TheSources().all.push_back(&add_);
}

Source::~Source() {
  const std::lock_guard lock(TheSources().mutex);
  std::erase(TheSources().all, &add_);
}

std::string Scrape() {
  PrometheusReport report;
  const std::lock_guard lock(TheSources().mutex);
  for (const auto* add : TheSources().all) (*add)(report);
  return report.Text();
}

}  // namespace cellar::monitor
