#pragma once

#include "base/error.h"
#include "protocol/thrift/reply.h"
#include "protocol/thrift/writers.h"

// Rows in the shapes of idl/, written straight from the store's pages. Generated code would copy every cell and
// hold the whole reply.
namespace cellar::thrift {

// Writes a result struct whose field 0 is a list of structs, or one struct.
template <typename Writer>
class ResultEncoder : public RowEncoder {
 public:
  ResultEncoder(Writer& writer, bool is_list) : out_(writer), start_(writer.spool().size()), is_list_(is_list) {
    out_.writeStructBegin("");
    Field(is_list ? TType::T_LIST : TType::T_STRUCT, 0);
    if (is_list) size_place_ = out_.BeginList(TType::T_STRUCT);
  }

  void Finish() override {
    if (is_list_) out_.SetSize(size_place_, items_);
    EndStruct();
  }

 protected:
  void BeginItem() {
    ++items_;
    out_.writeStructBegin("");
  }

  void Field(TType type, int16_t id) { out_.writeFieldBegin("", type, id); }

  void StringField(int16_t id, std::string_view bytes) {
    Field(TType::T_STRING, id);
    out_.WriteStringSize(bytes.size());
    out_.spool().Append(bytes);
  }

  void EndStruct() {
    out_.writeFieldStop();
    out_.writeStructEnd();
  }

  // Ends a cell. A frame's length is a signed 32-bit number, and the room left is for what closes the reply.
  void EndCell() {
    constexpr size_t kReplyBytesMax = 2000 * kMiB;
    EndStruct();
    if (out_.spool().size() - start_ > kReplyBytesMax) {
      throw Error(Code::kTooLarge, "the reply is over the limit of {} MiB; ask for fewer rows", kReplyBytesMax / kMiB);
    }
  }

  // The fields of a TCell, and its end.
  void WriteThrift1Cell(const CellView& cell) {
    StringField(1, cell.value);
    Field(TType::T_I64, 2);
    out_.writeI64(cell.timestamp);
    EndCell();
  }

  Writer& out_;

 private:
  size_t start_;
  bool is_list_;
  size_t size_place_ = 0;
  uint32_t items_ = 0;
};

template <typename Writer>
class CellsEncoder final : public ResultEncoder<Writer> {
 public:
  explicit CellsEncoder(Writer& writer) : ResultEncoder<Writer>(writer, true) {}

  void BeginRow(std::string_view /*key*/) override {}
  void EndRow(bool /*more*/) override {}
  [[gnu::flatten]] void AddCell(const CellView& cell) override {
    this->BeginItem();
    this->WriteThrift1Cell(cell);
  }
};

template <typename Writer>
class RowResultsEncoder final : public ResultEncoder<Writer> {
 public:
  RowResultsEncoder(Writer& writer, bool sorted) : ResultEncoder<Writer>(writer, true), sorted_(sorted) {}

  void BeginRow(std::string_view key) override {
    this->BeginItem();
    this->StringField(1, key);
    this->Field(sorted_ ? TType::T_LIST : TType::T_MAP, sorted_ ? 3 : 2);
    size_place_ = sorted_ ? out_.BeginList(TType::T_STRUCT) : out_.BeginMap(TType::T_STRING, TType::T_STRUCT);
    cells_ = 0;
  }

  [[gnu::flatten]] void AddCell(const CellView& cell) override {
    ++cells_;
    if (sorted_) {
      out_.writeStructBegin("");
      this->Field(TType::T_STRING, 1);
    }
    out_.WriteStringSize(cell.family.size() + 1 + cell.qualifier.size());
    out_.spool().Append(cell.family);
    out_.spool().Append(":");
    out_.spool().Append(cell.qualifier);
    if (sorted_) this->Field(TType::T_STRUCT, 2);
    out_.writeStructBegin("");
    this->WriteThrift1Cell(cell);
    if (sorted_) this->EndStruct();
  }

  void EndRow(bool /*more*/) override {
    out_.SetSize(size_place_, cells_);
    this->EndStruct();
  }

 private:
  using ResultEncoder<Writer>::out_;

  bool sorted_;
  size_t size_place_ = 0;
  uint32_t cells_ = 0;
};

template <typename Writer>
class Thrift2ResultEncoder final : public ResultEncoder<Writer> {
 public:
  Thrift2ResultEncoder(Writer& out, bool is_list, bool tagged) : ResultEncoder<Writer>(out, is_list), tagged_(tagged) {}

  void BeginRow(std::string_view key) override {
    this->BeginItem();
    if (!key.empty()) this->StringField(1, key);
    this->Field(TType::T_LIST, 2);
    size_place_ = out_.BeginList(TType::T_STRUCT);
    cells_ = 0;
  }

  [[gnu::flatten]] void AddCell(const CellView& cell) override {
    constexpr int8_t kPutType = 4;
    ++cells_;
    out_.writeStructBegin("");
    this->StringField(1, cell.family);
    this->StringField(2, cell.qualifier);
    this->StringField(3, cell.value);
    this->Field(TType::T_I64, 4);
    out_.writeI64(cell.timestamp);
    if (tagged_ && cell.ttl_ms) WriteLifetime(*cell.ttl_ms);
    this->Field(TType::T_BYTE, 6);
    out_.writeByte(kPutType);
    this->EndCell();
  }

  void EndRow(bool more) override {
    out_.SetSize(size_place_, cells_);
    this->Field(TType::T_BOOL, 3);
    out_.writeBool(false);
    this->Field(TType::T_BOOL, 4);
    out_.writeBool(more);
    this->EndStruct();
  }

  void MissingRow() override {
    BeginRow({});
    EndRow(false);
  }

 private:
  using ResultEncoder<Writer>::out_;

  // As HBase stores it: the tag's length, its type, and the milliseconds.
  [[gnu::noinline]] void WriteLifetime(int64_t ttl_ms) {
    this->StringField(5, std::string{0, 9, 8} + BigEndian(ttl_ms));
  }

  bool tagged_;
  size_t size_place_ = 0;
  uint32_t cells_ = 0;
};

}  // namespace cellar::thrift
