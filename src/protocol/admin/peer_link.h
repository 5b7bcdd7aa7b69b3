#pragma once

#include <memory>

#include "net/client_loop.h"
#include "service/sites/runtime.h"

namespace cellar::admin {

// A link to another site's admin port, for use on the loop's thread.
std::shared_ptr<sites::Link> OpenPeerLink(net::ClientLoop& loop, const net::Address& peer,
                                          const net::Credentials& credentials);

}  // namespace cellar::admin
