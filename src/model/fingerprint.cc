#include "model/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>

namespace cellar {
namespace {

// A longer value is hashed where it is, and not copied.
constexpr size_t kCopiedBytesMax = 256;

Digest Hash(std::string_view bytes) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  return std::bit_cast<Digest>(canonical);
}

}  // namespace

Fingerprint& Fingerprint::Add(std::string_view bytes) {
  Add(std::ssize(bytes));
  Append(bytes.size() > kCopiedBytesMax ? BytesOf(Hash(bytes)) : bytes);
  return *this;
}

Fingerprint& Fingerprint::Add(int64_t number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(number)>>(boost::endian::native_to_big(number));
  Append({bytes.data(), bytes.size()});
  return *this;
}

void Fingerprint::Append(std::string_view bytes) {
  if (size_ + bytes.size() > pending_.size()) {
    const Digest so_far = Finish();
    std::ranges::copy(so_far, pending_.begin());
    size_ = so_far.size();
  }
  std::ranges::copy(bytes, pending_.begin() + size_);
  size_ += bytes.size();
}

Digest Fingerprint::Finish() const { return Hash({pending_.data(), size_}); }

}  // namespace cellar
