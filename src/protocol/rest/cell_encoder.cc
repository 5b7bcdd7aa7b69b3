#include "protocol/rest/cell_encoder.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <array>
#include <bit>

#include "base/bytes.h"
#include "base/scalars.h"

namespace cellar::rest {
namespace {

// What a text format puts around the numbers and the base64, none of which needs escaping.
struct Punctuation {
  std::string_view start, before_key, after_key, before_column, before_timestamp, before_value, after_value, row_end,
      end, separator;
};

constexpr Punctuation kJson = {
    .start = R"({"Row":[)",
    .before_key = R"({"key":")",
    .after_key = R"(","Cell":[)",
    .before_column = R"({"column":")",
    .before_timestamp = R"(","timestamp":)",
    .before_value = R"(,"$":")",
    .after_value = R"("})",
    .row_end = "]}",
    .end = "]}",
    .separator = ",",
};

constexpr Punctuation kXml = {
    .start = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?><CellSet>)",
    .before_key = R"(<Row key=")",
    .after_key = R"(">)",
    .before_column = R"(<Cell column=")",
    .before_timestamp = R"(" timestamp=")",
    .before_value = R"(">)",
    .after_value = "</Cell>",
    .row_end = "</Row>",
    .end = "</CellSet>",
    .separator = "",
};

template <const Punctuation& Marks>
class TextEncoder final : public CellEncoder {
 public:
  explicit TextEncoder(Spool& body) : CellEncoder(body) { out_.Append(Marks.start); }

  void Finish() override { out_.Append(Marks.end); }

 private:
  void WriteRowStart(std::string_view key) override {
    if (rows() > 0) out_.Append(Marks.separator);
    out_.Append(Marks.before_key);
    WriteBase64(key);
    out_.Append(Marks.after_key);
    row_has_cells_ = false;
  }

  void WriteCell(const CellView& cell, std::string_view column) override {
    if (std::exchange(row_has_cells_, true)) out_.Append(Marks.separator);
    out_.Append(Marks.before_column);
    WriteBase64(column);
    out_.Append(Marks.before_timestamp);
    const fmt::format_int timestamp(cell.timestamp);
    out_.Append({timestamp.data(), timestamp.size()});
    out_.Append(Marks.before_value);
    WriteBase64(cell.value);
    out_.Append(Marks.after_value);
  }

  void WriteRowEnd() override { out_.Append(Marks.row_end); }

  void WriteBase64(std::string_view bytes) {
    // A multiple of three, so that only the last piece is padded.
    constexpr size_t kPieceBytes = 3 * kKiB;
    for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
      absl::Base64Escape({bytes.data() + at, std::min(kPieceBytes, bytes.size() - at)}, &piece_);
      out_.Append(piece_);
    }
  }

  bool row_has_cells_ = false;
  std::string piece_;
};

// Writes the CellSet of rest.proto. Framed, each row is a CellSet of its own after a big-endian u16 length, and a row
// too long for that goes on in the next frame under the same key.
class ProtobufEncoder final : public CellEncoder {
 public:
  ProtobufEncoder(Spool& body, bool framed) : CellEncoder(body), framed_(framed) {}

 private:
  // A field's number and wire type.
  enum Tag : char { kRow = 0x0a, kKey = 0x0a, kCell = 0x12, kColumn = 0x12, kTimestamp = 0x18, kValue = 0x22 };

  // A row's length is known only at its end, so it gets a varint padded to the longest that parsers take.
  using RowHead = std::array<char, 6>;
  static constexpr size_t kFramedRowBytesMax = std::numeric_limits<uint16_t>::max() - sizeof(RowHead);
  static constexpr size_t kRowBytesMax = std::numeric_limits<int32_t>::max();

  static size_t NumberSize(uint64_t number) { return 1 + ((std::bit_width(number | 1) + 6) / 7); }
  static size_t BytesSize(size_t bytes) { return NumberSize(bytes) + bytes; }

  void WriteRowStart(std::string_view key) override {
    key_ = key;
    StartEntry();
  }

  void StartEntry() {
    constexpr std::array<char, sizeof(uint16_t) + sizeof(RowHead)> kRoom{};
    out_.Append({kRoom.data(), framed_ ? kRoom.size() : sizeof(RowHead)});
    row_start_ = out_.size();
    WriteBytes(kKey, key_);
  }

  void WriteCell(const CellView& cell, std::string_view column) override {
    const size_t size = BytesSize(column.size()) + NumberSize(cell.timestamp) + BytesSize(cell.value.size());
    if (out_.size() - row_start_ + BytesSize(size) > (framed_ ? kFramedRowBytesMax : kRowBytesMax)) {
      if (framed_ && BytesSize(key_.size()) + BytesSize(size) > kFramedRowBytesMax) {
        throw net::HttpError(406,
                             "cell {} of row {} does not fit a protobuf frame of 65535 bytes; accept JSON or XML, "
                             "or open a scanner",
                             Quoted(column), Quoted(key_));
      }
      WriteRowEnd();
      StartEntry();
    }
    WriteNumber(kCell, size);
    WriteBytes(kColumn, column);
    WriteNumber(kTimestamp, cell.timestamp);
    WriteBytes(kValue, cell.value);
  }

  void WriteRowEnd() override {
    const size_t size = out_.size() - row_start_;
    RowHead head{kRow};
    for (size_t at = 1, rest = size; at < head.size(); ++at, rest >>= 7) {
      head[at] = static_cast<char>(at + 1 < head.size() ? rest | 0x80 : rest);
    }
    const size_t head_start = row_start_ - head.size();
    out_.Overwrite(head_start, {head.data(), head.size()});
    if (framed_) out_.Overwrite(head_start - sizeof(uint16_t), BigEndian(static_cast<uint16_t>(head.size() + size)));
  }

  void WriteNumber(Tag tag, uint64_t number) {
    std::array<char, 11> field{tag};
    size_t size = 1;
    for (; number >= 0x80; number >>= 7) field[size++] = static_cast<char>(number | 0x80);
    field[size++] = static_cast<char>(number);
    out_.Append({field.data(), size});
  }

  void WriteBytes(Tag tag, std::string_view bytes) {
    WriteNumber(tag, bytes.size());
    out_.Append(bytes);
  }

  bool framed_;
  std::string key_;
  size_t row_start_ = 0;
};

class RawEncoder final : public CellEncoder {
 public:
  RawEncoder(net::HttpResponse& response, bool names_cell)
      : CellEncoder(response.body), headers_(response.headers), names_cell_(names_cell) {}

 private:
  void WriteRowStart(std::string_view key) override {
    if (names_cell_ && !has_cell_) headers_.emplace_back("X-Row", Base64(key));
  }

  void WriteCell(const CellView& cell, std::string_view column) override {
    if (std::exchange(has_cell_, true)) return;
    if (names_cell_) headers_.emplace_back("X-Column", Base64(column));
    headers_.emplace_back("X-Timestamp", std::to_string(cell.timestamp));
    out_.Append(cell.value);
  }

  void WriteRowEnd() override {}

  net::HttpHeaders& headers_;
  bool names_cell_;
  bool has_cell_ = false;
};

}  // namespace

std::unique_ptr<CellEncoder> CellEncoder::Make(Format format, Source source, net::HttpResponse& response) {
  switch (format) {
    case Format::kJson:
      return std::make_unique<TextEncoder<kJson>>(response.body);
    case Format::kXml:
      return std::make_unique<TextEncoder<kXml>>(response.body);
    case Format::kProtobuf:
      return std::make_unique<ProtobufEncoder>(response.body, source == Source::kStatelessScan);
    default:
      return std::make_unique<RawEncoder>(response, source == Source::kScanner);
  }
}

void CellEncoder::StopAtBytes(size_t bytes) {
  bytes_max_ = bytes;
  is_full = false;
}

void CellEncoder::BeginRow(std::string_view key) {
  WriteRowStart(key);
  ++rows_;
}

void CellEncoder::AddCell(const CellView& cell) {
  column_.assign(cell.family).append(1, ':').append(cell.qualifier);
  WriteCell(cell, column_);
  if (--cells_left_ == 0) is_full = true;
}

void CellEncoder::EndRow(bool /*more*/) {
  WriteRowEnd();
  if (out_.size() >= bytes_max_) is_full = true;
}

}  // namespace cellar::rest
