#pragma once

#include <cstdint>
#include <string_view>

namespace cellar {

// XXH3. It is the same on every machine and in every release, so it may be stored.
uint64_t StableHash(std::string_view bytes);

}  // namespace cellar
