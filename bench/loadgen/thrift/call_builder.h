#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "loadgen/options.h"
#include "loadgen/slot.h"

namespace cellar::bench::thrift {

// Encodes one call, in the options' transport and protocol. Each method writes the field with the given id, as
// numbered in idl/.
class CallBuilder {
 public:
  CallBuilder(const Options& options, const std::string& method);
  ~CallBuilder();

  Slot Binary(int16_t id, std::string_view value);
  std::vector<Slot> BinaryList(int16_t id, size_t size, std::string_view value);
  void Bool(int16_t id, bool value);
  void I32(int16_t id, int32_t value);
  void I64(int16_t id, int64_t value);
  // Returns the value's slot.
  Slot MapOfOne(int16_t id, std::string_view key, std::string_view value);
  void Struct(int16_t id, const std::function<void()>& write_fields);
  void StructList(int16_t id, size_t size, const std::function<void(size_t index)>& write_fields);

  std::string Finish();

 private:
  Slot WriteBytes(std::string_view value);
  void WriteStruct(const std::function<void()>& write_fields);

  struct Encoder;  // Keeps Apache Thrift's headers out of the workloads.
  const Options& options_;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace cellar::bench::thrift
