#pragma once

#include <string>

#include "loadgen/riak/tally.h"

namespace cellar::bench::riak {

// Until the deadline, keeps making the plan's update on new keys. Returns for each the time from its acknowledgement
// until a read at the replica showed it.
Latencies ProbeLags(const TallyWorkload::Plan& plan, const std::string& endpoint, const std::string& replica,
                    Clock::time_point deadline);

}  // namespace cellar::bench::riak
