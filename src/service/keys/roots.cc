#include "service/keys/roots.h"

#include "crdt/codec.h"

namespace cellar {
namespace {

class RootSink final : public RowSink {
 public:
  explicit RootSink(RootVisitor visit) : visit_(visit) {}

  void BeginRow(std::string_view /*key*/) override {}
  void AddCell(const CellView& cell) override { visit_(index_++, crdt::DecodeHead(cell.value).root()); }
  void EndRow(bool /*more*/) override {}
  void MissingRow() override { visit_(index_++, {}); }

 private:
  RootVisitor visit_;
  size_t index_ = 0;
};

}  // namespace

Task<> ReadRoots(KeyStore& store, std::span<const std::string> rows, RootVisitor visit) {
  const auto selection = std::make_shared<Selection>();
  selection->columns = KeyStore::HeadColumn();
  std::vector<Get> gets;
  gets.reserve(rows.size());
  for (const std::string& row : rows) gets.push_back({row, selection});
  RootSink sink(visit);
  co_await store.engine().Read(store.table(), gets, sink);
}

}  // namespace cellar
