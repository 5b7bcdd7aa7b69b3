#include "protocol/thrift/reply.h"

#include <thrift/TApplicationException.h>

#include "protocol/thrift/row_encoders.h"

namespace cellar::thrift {
namespace {

using apache::thrift::TApplicationException;
using apache::thrift::protocol::TMessageType;

template <typename Writer>
class WriterReply final : public Reply {
 public:
  explicit WriterReply(Spool& spool) : out_(spool) {}

  void Begin(const Envelope& envelope) override {
    envelope_ = &envelope;
    start_ = out_.spool().size();
  }

  void End() override {
    if (out_.spool().size() == start_) {
      BeginBody(TMessageType::T_REPLY);
      out_.writeFieldStop();
    }
    if (!envelope_->framed) return;
    out_.spool().Overwrite(start_, BigEndian(static_cast<uint32_t>(out_.spool().size() - start_ - sizeof(uint32_t))));
  }

  void Return(absl::FunctionRef<void(TProtocol&)> write) override {
    BeginBody(TMessageType::T_REPLY);
    write(out_);
  }

  std::unique_ptr<RowEncoder> ReturnRows(RowFormat format) override {
    BeginBody(TMessageType::T_REPLY);
    switch (format) {
      case RowFormat::kCells:
        return std::make_unique<CellsEncoder<Writer>>(out_);
      case RowFormat::kRowResults:
      case RowFormat::kSortedRowResults:
        return std::make_unique<RowResultsEncoder<Writer>>(out_, format == RowFormat::kSortedRowResults);
      default:
        return std::make_unique<Thrift2ResultEncoder<Writer>>(out_, format != RowFormat::kResult,
                                                              format == RowFormat::kTaggedResults);
    }
  }

  void Throw(int16_t field, const std::string& message, std::optional<bool> can_retry) override {
    BeginBody(TMessageType::T_REPLY);
    out_.writeStructBegin("");
    out_.writeFieldBegin("", TType::T_STRUCT, field);
    out_.writeStructBegin("");
    out_.writeFieldBegin("", TType::T_STRING, 1);
    out_.writeString(message);
    if (can_retry) {
      out_.writeFieldBegin("", TType::T_BOOL, 2);
      out_.writeBool(*can_retry);
    }
    out_.writeFieldStop();
    out_.writeFieldStop();
  }

  void Fail(Failure failure, const std::string& message) override {
    BeginBody(TMessageType::T_EXCEPTION);
    TApplicationException(static_cast<TApplicationException::TApplicationExceptionType>(failure), message).write(&out_);
  }

 private:
  void BeginBody(TMessageType type) {
    out_.spool().Truncate(start_);
    out_.Reset();
    if (envelope_->framed) out_.spool().Append(BigEndian(uint32_t{0}));
    out_.writeMessageBegin(envelope_->method, type, envelope_->sequence_id);
  }

  Writer out_;
  const Envelope* envelope_ = nullptr;
  size_t start_ = 0;
};

}  // namespace

std::unique_ptr<Reply> Reply::Make(Encoding encoding, Spool& spool) {
  if (encoding == Encoding::kCompact) return std::make_unique<WriterReply<CompactWriter>>(spool);
  return std::make_unique<WriterReply<BinaryWriter>>(spool);
}

}  // namespace cellar::thrift
