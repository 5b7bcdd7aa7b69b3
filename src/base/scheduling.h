#pragma once

#include <cstddef>

namespace cellar {

size_t UsableCores();

// For a thread that computes little and that many calls wait for. On busy cores it would otherwise wait milliseconds
// for its turn each time that it wakes.
void RunThisThreadPromptly();

}  // namespace cellar
