#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cellar {

using Digest = std::array<char, 16>;

inline std::string_view BytesOf(const Digest& digest) { return {digest.data(), digest.size()}; }

// A 128-bit hash of a sequence of values, in which ("ab", "c") differs from ("a", "bc"). Digests are stored, so they
// are the same on every machine and in every version. They catch mistakes, not forgeries.
class Fingerprint {
 public:
  Fingerprint& Add(std::string_view bytes);
  Fingerprint& Add(int64_t number);
  Fingerprint& Add(const Digest& digest) { return Add(BytesOf(digest)); }
  template <typename Value>
  Fingerprint& Add(const std::optional<Value>& value) {
    return value ? Add(1).Add(*value) : Add(0);
  }

  [[nodiscard]] Digest Finish() const;

 private:
  void Append(std::string_view bytes);

  // Left uninitialized, as most fingerprints use little of it. When it is full, its digest replaces it.
  std::array<char, 2048> pending_;
  size_t size_ = 0;
};

}  // namespace cellar
