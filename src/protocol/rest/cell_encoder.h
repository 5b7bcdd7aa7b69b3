#pragma once

#include <limits>
#include <memory>

#include "model/read.h"
#include "protocol/rest/format.h"

namespace cellar::rest {

// Writes a cell set to a response as its rows are read, and holds none of them. The raw format has only the first cell.
class CellEncoder : public RowSink {
 public:
  enum class Source : uint8_t {
    kRows,
    kScanner,        // A raw cell says which row and column it is.
    kStatelessScan,  // Protobuf comes in frames.
  };

  static std::unique_ptr<CellEncoder> Make(Format format, Source source, net::HttpResponse& response);

  // These end a scan's fetch: after so many more cells, or with the row that takes the body to this size.
  void StopAfterCells(int64_t cells) { cells_left_ = cells; }
  void StopAtBytes(size_t bytes);

  void BeginRow(std::string_view key) final;
  void AddCell(const CellView& cell) final;
  void EndRow(bool more) final;
  virtual void Finish() {}

  // Counts each piece of a row.
  [[nodiscard]] int64_t rows() const { return rows_; }

 protected:
  explicit CellEncoder(Spool& body) : out_(body) {}

  virtual void WriteRowStart(std::string_view key) = 0;
  virtual void WriteCell(const CellView& cell, std::string_view column) = 0;
  virtual void WriteRowEnd() = 0;

  Spool& out_;

 private:
  int64_t rows_ = 0;
  int64_t cells_left_ = kUnlimited;
  size_t bytes_max_ = std::numeric_limits<size_t>::max();
  std::string column_;
};

}  // namespace cellar::rest
