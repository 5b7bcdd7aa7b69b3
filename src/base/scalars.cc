#include "base/scalars.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include "base/error.h"

namespace cellar {

int64_t ParseNumber(std::string_view what, std::string_view text) {
  int64_t number = 0;
  if (absl::SimpleAtoi({text.data(), text.size()}, &number)) return number;
  throw Error(Code::kInvalidArgument, "{} is {}; it must be a whole decimal number within 64 bits", what, Quoted(text));
}

bool ParseFlag(std::string_view what, std::string_view text) {
  bool flag = false;
  if (absl::SimpleAtob({text.data(), text.size()}, &flag)) return flag;
  throw Error(Code::kInvalidArgument, "{} is {}; it must be true or false", what, Quoted(text));
}

std::string ParseBase64(std::string_view what, std::string_view text) {
  const absl::string_view encoded(text.data(), text.size());
  std::string bytes;
  if (absl::Base64Unescape(encoded, &bytes) || absl::WebSafeBase64Unescape(encoded, &bytes)) return bytes;
  throw Error(Code::kInvalidArgument, "{} is {}; it must be base64", what, Quoted(text));
}

std::string Base64(std::string_view bytes) { return absl::Base64Escape({bytes.data(), bytes.size()}); }

}  // namespace cellar
