#pragma once

#include "net/address.h"

namespace cellar {

// How a command reaches a running server.
struct Remote {
  net::Address address;
};

}  // namespace cellar
