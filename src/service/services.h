#pragma once

#include "service/about.h"
#include "service/keys/key_store.h"
#include "service/scanners.h"
#include "service/schemas.h"
#include "service/tables.h"

namespace cellar {

// All that a protocol can ask for.
struct Services {
  Services(Engine& engine, Scanners::Limits scanner_limits)
      : about(engine), tables(engine), scanners(tables, scanner_limits), schemas(engine), keys(engine) {}

  // Call it once, before serving.
  Task<> Start() { co_await keys.Start(); }

  About about;
  Tables tables;
  Scanners scanners;
  Schemas schemas;
  KeyStore keys;
};

}  // namespace cellar
