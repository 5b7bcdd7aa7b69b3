#pragma once

#include <map>
#include <string>

#include "cli/serve.h"
#include "net/registration.h"

namespace cellar {

// The listeners' bound addresses, by the names of their options.
using Listening = std::map<std::string, net::Address>;

// What --announce registers for a server that holds the lock on its data directory.
net::Registration RegistrationOf(const ServeOptions& options, const net::ZooKeeperUrl& url, const Listening& listening,
                                 std::string cluster_id);

}  // namespace cellar
