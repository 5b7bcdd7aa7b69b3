#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "loadgen/byte_reader.h"
#include "loadgen/connection.h"
#include "loadgen/options.h"
#include "loadgen/table/layout.h"

namespace cellar::bench::thrift {

// The Framing of Thrift's framed transport.
std::optional<size_t> FrameSize(std::string_view received);

Framing FramingOf(const Options& options);

// Reads a reply in place. Apache Thrift's reader copies every string, which for a scan would rival the server's work.
class Reply {
 public:
  // Throws if the call failed. Otherwise the next thing to read is its result, if it has one.
  Reply(const Options& options, std::string_view received);

  // The Framing of the buffered transport, where only reading a message finds its end.
  template <bool kIsCompact>
  static std::optional<size_t> MessageSize(std::string_view received);

  bool ReadBool();
  int32_t ReadI32();

  // Thrift 2's TResult, and Thrift 1's TRowResult.
  table::RowSummary ReadRow();
  table::RowSummary ReadThrift1Row();

  // Returns the number of structs in the list, which are to be read next.
  size_t ReadListSize() { return ReadListHead().size; }

 private:
  // Types are numbered as in the binary protocol. A map's `type` is that of its keys.
  struct Container {
    size_t size = 0;
    uint8_t type = 0;
    uint8_t value_type = 0;
  };
  struct Field {
    uint8_t type = 0;
    int32_t id = 0;
  };
  struct Head {
    std::string_view method;
    bool is_reply = false;
  };

  Reply(bool is_compact, std::string_view message) : is_compact_(is_compact), bytes_(message) {}

  Head ReadHead();
  Field ReadField(int32_t last_id);
  Container ReadListHead();
  Container ReadMapHead();
  size_t ReadSize();
  std::string_view ReadBinary();
  void ReadCell(int32_t value_id, table::RowSummary& row);
  void Skip(uint8_t type);
  void SkipRare(uint8_t type);
  [[noreturn]] void ThrowException(std::string_view method);

  // Calls `read(id)` for each field of a struct, and skips the field if that returns false.
  template <typename Read>
  void ReadStruct(Read read);

  bool is_compact_;
  ByteReader bytes_;
  bool compact_bool_ = false;  // The compact protocol has a field's truth in its type.
};

// For calls that return nothing.
inline void CheckSucceeded(const Options& options, std::string_view received) {
  [[maybe_unused]] const Reply reply(options, received);
}

}  // namespace cellar::bench::thrift
