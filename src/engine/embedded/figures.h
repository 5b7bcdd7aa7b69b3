#pragma once

#include "monitor/report.h"

namespace cellar::embedded {

class StoreKeeper;

// Since the process started, so they carry on when a store reopens.
struct Activity {
  monitor::Histogram syncs;
  monitor::Counter flushes;
  monitor::Histogram compactions;
  monitor::Counter compacted_bytes;
};
inline Activity activity;

void AddFigures(StoreKeeper& keeper, monitor::Report& report);

}  // namespace cellar::embedded
