#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cellar::bench::thrift2 {

// The Framing of Thrift's framed transport.
std::optional<size_t> FrameSize(std::string_view received);

// As much of a TResult as the checks need. The views point into the reply.
struct RowSummary {
  std::string_view key;
  size_t cells = 0;
  size_t total_value_bytes = 0;
  std::string_view last_value;
};

// Reads a reply in place. Apache Thrift's reader copies every string, which for a scan would rival the server's work.
class Reply {
 public:
  // Throws if the call failed. Otherwise the next thing to read is its result, if it has one.
  explicit Reply(std::string_view frame);

  bool ReadBool();
  RowSummary ReadRow();

  // Returns the number of structs in the list, which are to be read next.
  size_t ReadListSize();

 private:
  std::string_view Take(size_t bytes);
  std::string_view ReadBinary();
  void ReadCells(RowSummary& row);
  void Skip(uint64_t type);
  [[noreturn]] void ThrowException(std::string_view method);

  // Calls `read(id)` for each field of a struct, and skips the field if that returns false.
  template <typename ReadField>
  void ReadStruct(ReadField read);

  std::string_view rest_;
};

// For calls that return nothing.
inline void CheckSucceeded(std::string_view frame) { [[maybe_unused]] const Reply reply(frame); }

}  // namespace cellar::bench::thrift2
