#pragma once

#include <optional>

#include "engine/hbase/cluster.h"

namespace cellar::hbase {

// Calls to the active master, whichever that is. They try until their deadline.
class Master {
 public:
  explicit Master(Cluster& cluster) : cluster_(cluster) {}

  // For a call that is safe to repeat.
  Task<> Ask(std::string_view method, const Message& request, Message& response, Deadline deadline);

  // Starts a procedure, once, and waits for its end. `second_field` is serialized, for the calls that have one.
  // Throws the procedure's failure, or kOutcomeUnknown if it may still happen.
  Task<> Run(std::string_view method, std::string subject, std::optional<std::string> second_field = {});

 private:
  Task<> Attempt(std::string_view method, const Message& request, Message& response, Deadline deadline);
  Task<> AwaitEnd(const Message& procedure);

  Cluster& cluster_;
  std::optional<net::Address> address_;
};

}  // namespace cellar::hbase
