#pragma once

#include <cstdint>
#include <string>

namespace cellar::test {

// What befalls the sites, besides a bad network, partitions, failing stores, crashes, restarts and wrong clocks.
enum class Plot : uint8_t {
  kNothingElse,
  kSharedStores,
  kLateJoiners,
  kLongAbsences,
  kRetirements,
  // Restored to another place, or run beside the original.
  kCopies,
  kRollbacks,
};

struct Ending {
  // Empty if all is well.
  std::string fault;
  uint64_t trace = 0;
  size_t keys = 0;
  // Those that were compared with the model, and not only between sites.
  size_t exact_keys = 0;
};

// Runs one history of three to five sites, lets them heal, and checks what they hold.
Ending Simulate(Plot plot, uint64_t seed, bool narrates = false);

}  // namespace cellar::test
