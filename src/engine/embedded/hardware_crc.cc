// Debian builds RocksDB for any processor, so it checksums its log by table look-ups. The linker sends those calls
// here instead (see src/CMakeLists.txt).

#include <isa-l/crc.h>

#include <algorithm>
#include <span>

#include "base/bytes.h"

extern "C" uint32_t ExtendCrc32c(uint32_t crc, unsigned char* data, size_t size) asm(CELLAR_CRC_SYMBOL);

uint32_t ExtendCrc32c(uint32_t crc, unsigned char* data, size_t size) {
  // ISA-L takes a length of 31 bits, and leaves the inversions to its caller.
  for (std::span rest(data, size); !rest.empty();) {
    const size_t piece = std::min(rest.size(), cellar::kGiB);
    crc = ~crc32_iscsi(rest.data(), static_cast<int>(piece), ~crc);
    rest = rest.subspan(piece);
  }
  return crc;
}
