#include "base/hash.h"

#include <xxhash.h>

namespace cellar {

uint64_t StableHash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace cellar
