#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "net/http.h"

namespace cellar::rest {

// In order of preference, for a client that has none.
enum class Format : uint8_t { kText, kRaw, kJson, kXml, kProtobuf };

class Formats {
 public:
  constexpr Formats(std::initializer_list<Format> formats) {
    for (const Format format : formats) bits_ |= BitOf(format);
  }

  [[nodiscard]] bool has(Format format) const { return (bits_ & BitOf(format)) != 0; }
  [[nodiscard]] bool empty() const { return bits_ == 0; }

 private:
  static constexpr unsigned BitOf(Format format) { return 1U << static_cast<unsigned>(format); }

  unsigned bits_ = 0;
};

// By Content-Type, without which a body is raw. Empty if that format is not allowed.
std::optional<Format> BodyFormat(const net::HttpRequest& request, Formats allowed);
// Throws 415.
[[noreturn]] void RefuseBodyFormat(const net::HttpRequest& request, Formats allowed);

// Chooses by Accept, and says so in the response's headers. Throws 406.
Format ChooseReplyFormat(const net::HttpRequest& request, Formats offered, net::HttpResponse& response);

}  // namespace cellar::rest
