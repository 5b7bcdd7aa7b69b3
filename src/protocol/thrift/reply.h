#pragma once

#include <absl/functional/function_ref.h>

#include <memory>

#include "base/spool.h"
#include "model/read.h"
#include "protocol/thrift/decode.h"

namespace cellar::thrift {

// The results that are encoded as the rows are read, and never held.
enum class RowFormat : uint8_t {
  kCells,             // Thrift 1's list<TCell>.
  kRowResults,        // Thrift 1's list<TRowResult>, without missing rows.
  kSortedRowResults,  // The same, with `sortedColumns`.
  kResult,            // Thrift 2's TResult.
  kResults,           // Thrift 2's list<TResult>.
  kTaggedResults,     // The same, with the cells' own lifetimes in their tags.
};

class RowEncoder : public RowSink {
 public:
  virtual void Finish() = 0;
};

// Writes replies to a spool, one after another. Each has a Begin(), one of the bodies, and an End(). A body replaces
// whatever an earlier, failed one had written.
class Reply {
 public:
  // TApplicationException's numbers.
  enum class Failure : uint8_t { kUnknownMethod = 1, kInternal = 6, kProtocol = 7 };

  static std::unique_ptr<Reply> Make(Encoding encoding, Spool& spool);
  virtual ~Reply() = default;

  // Borrows the envelope until End().
  virtual void Begin(const Envelope& envelope) = 0;
  // With no body, the call returned nothing.
  virtual void End() = 0;

  // `write` writes the call's result struct.
  virtual void Return(absl::FunctionRef<void(TProtocol&)> write) = 0;
  virtual std::unique_ptr<RowEncoder> ReturnRows(RowFormat format) = 0;
  // One of the call's declared exceptions, which all look alike. Only the I/O errors have `can_retry`.
  virtual void Throw(int16_t field, const std::string& message, std::optional<bool> can_retry) = 0;
  virtual void Fail(Failure failure, const std::string& message) = 0;
};

}  // namespace cellar::thrift
