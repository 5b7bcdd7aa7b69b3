#pragma once

#include "net/credentials.h"

namespace cellar {

// How a command reaches a running server.
struct Remote {
  net::Address address;
  net::Credentials credentials{};
};

}  // namespace cellar
