#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "loadgen/slot.h"

namespace cellar::bench::thrift2 {

// Encodes one framed call. Each method writes the field with the given id, as numbered in idl/hbase2.thrift.
class CallBuilder {
 public:
  explicit CallBuilder(const std::string& method);
  ~CallBuilder();

  Slot Binary(int16_t id, std::string_view value);
  void I32(int16_t id, int32_t value);
  void I64(int16_t id, int64_t value);
  // Returns the value's slot.
  Slot MapOfOne(int16_t id, std::string_view key, std::string_view value);
  void Struct(int16_t id, const std::function<void()>& write_fields);
  void StructList(int16_t id, size_t size, const std::function<void(size_t index)>& write_fields);

  std::string Finish();

 private:
  Slot WriteBytes(std::string_view value);

  struct Encoder;  // Keeps Apache Thrift's headers out of the workloads.
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace cellar::bench::thrift2
