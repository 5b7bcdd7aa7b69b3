#pragma once

#include "service/scanners.h"
#include "service/schemas.h"
#include "service/tables.h"

namespace cellar {

// All that a protocol can ask for.
struct Services {
  Services(Engine& engine, Scanners::Limits scanner_limits)
      : tables(engine), scanners(tables, scanner_limits), schemas(engine) {}

  Tables tables;
  Scanners scanners;
  Schemas schemas;
};

}  // namespace cellar
