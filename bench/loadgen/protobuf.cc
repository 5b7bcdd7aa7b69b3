#include "loadgen/protobuf.h"

#include <google/protobuf/unknown_field_set.h>

namespace cellar::bench::protobuf {
namespace {

using Message = google::protobuf::UnknownFieldSet;

std::string Encoded(const Message& message) {
  std::string encoded;
  message.SerializeToString(&encoded);
  return encoded;
}

}  // namespace

std::string Bytes(int number, std::string_view bytes) {
  Message message;
  message.AddLengthDelimited(number, std::string(bytes));
  return Encoded(message);
}

std::string Varint(int number, uint64_t value) {
  Message message;
  message.AddVarint(number, value);
  return Encoded(message);
}

}  // namespace cellar::bench::protobuf
