#pragma once

#include "monitor/tally.h"

// Answers that are no errors, but tell of contention and of lost replies.
namespace cellar::monitor {

inline Counter failed_conditions;
inline Counter token_replays;

}  // namespace cellar::monitor
