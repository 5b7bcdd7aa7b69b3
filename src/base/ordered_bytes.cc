#include "base/ordered_bytes.h"

#include "base/error.h"

namespace cellar {

void AppendPart(std::string& key, std::string_view bytes) {
  for (size_t zero = bytes.find('\0'); zero != std::string_view::npos; zero = bytes.find('\0')) {
    key.append(bytes.substr(0, zero + 1)).push_back('\xff');
    bytes.remove_prefix(zero + 1);
  }
  key.append(bytes).append(kPartEnd);
}

std::string TakePart(std::string_view& key) {
  const size_t end = key.find(kPartEnd);
  if (end == std::string_view::npos) throw Error(Code::kCorruption, "stored key {} is damaged", Quoted(key));
  std::string_view escaped = key.substr(0, end);
  key.remove_prefix(end + kPartEnd.size());
  std::string bytes;
  for (size_t zero = escaped.find('\0'); zero != std::string_view::npos; zero = escaped.find('\0')) {
    bytes.append(escaped.substr(0, zero + 1));
    escaped.remove_prefix(std::min(zero + 2, escaped.size()));
  }
  return bytes.append(escaped);
}

}  // namespace cellar
