#pragma once

#include <string>

#include "service/sites/collector.h"
#include "service/sites/switchboard.h"

namespace cellar::sites {

// Answers the requests of other sites.
class Receiver {
 public:
  Receiver(const Context& context, Merger& merger, const Collector& collector, Switchboard& switchboard)
      : context_(context), merger_(merger), collector_(collector), switchboard_(switchboard) {}

  // Every failure is in the reply.
  Task<std::string> Answer(std::string bytes);

 private:
  Task<> Dispatch(pb::Request& request, pb::Reply& reply);

  const Context& context_;
  Merger& merger_;
  const Collector& collector_;
  Switchboard& switchboard_;
};

}  // namespace cellar::sites
