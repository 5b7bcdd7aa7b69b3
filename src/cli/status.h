#pragma once

#include "cli/remote.h"
#include "cli/serve.h"

namespace cellar {

struct StatusRequest {
  Remote admin;
  bool json = false;
  // How the server is started, if that is known. It is what there is to look at when the server is down.
  std::optional<ServeOptions> serving;
  // Why `serve` would refuse its options, if it would.
  std::string bad_configuration;
};

// Throws CommandFailure if something is wrong.
void PrintStatus(const StatusRequest& request);

}  // namespace cellar
