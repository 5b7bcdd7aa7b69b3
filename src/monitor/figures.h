#pragma once

#include "monitor/report.h"

namespace cellar::monitor {

// Of the operations, the ports and the process.
void AddCommonFigures(Report& report);

}  // namespace cellar::monitor
