#pragma once

#include <string>

#include "base/ip_address.h"

namespace cellar {

// What a connection itself shows of the client at its other end.
struct Channel {
  // Whether other machines cannot listen in.
  [[nodiscard]] bool is_private() const { return is_encrypted || address.is_loopback(); }

  IpAddress address{};
  bool is_encrypted = false;
  // The common name of its verified certificate, if it has one.
  std::string certificate_name{};
};

}  // namespace cellar
