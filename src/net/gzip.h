#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

#include "base/spool.h"

namespace cellar::net {

// Makes one gzip stream from parts. Each is compressed by itself, so a stream that waits for its reader holds no
// compressor.
class GzipEncoder {
 public:
  explicit GzipEncoder(SpoolSpace& space) : space_(space) {}

  // Replaces the content of `part` with the next bytes of the stream. All but small parts are done on the pool.
  Task<> Encode(Spool& part, bool is_last);

 private:
  void Deflate(std::string_view bytes, Spool& out);

  SpoolSpace& space_;
  bool started_ = false;
  uint32_t checksum_ = 0;
  uint32_t size_ = 0;  // Wraps, as the format has it.
};

// Passes the content to `take` in pieces. Throws kInvalidArgument if it is not gzip, or is cut short.
void Gunzip(std::string_view compressed, absl::FunctionRef<void(std::string_view)> take);

}  // namespace cellar::net
