#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace cellar::test {

// The number in an environment variable, such as the length of a long run.
inline uint64_t Setting(const char* variable, uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoull(text) : otherwise;
}

}  // namespace cellar::test
