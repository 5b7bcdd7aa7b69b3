#include "support/test_engine.h"

#include "engine/embedded/page.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/store.h"

namespace cellar::test {
namespace {

using embedded::Check;

Stored CountStored(rocksdb::DB& db, const std::string& prefix) {
  Stored stored;
  std::string unfinished_row;
  embedded::OwnedPosition last;
  const std::unique_ptr<rocksdb::Iterator> entry(db.NewIterator({}));
  for (entry->Seek(prefix); entry->Valid() && entry->key().starts_with(prefix); entry->Next()) {
    const embedded::PageKeyView key(entry->key().ToStringView());
    const std::string_view page = entry->value().ToStringView();
    const auto require = [&](bool holds, std::string_view fault) {
      if (!holds) throw Error(Code::kCorruption, "page {} {}", Quoted(entry->key().ToStringView()), fault);
    };
    if (!unfinished_row.empty()) {
      require(key.row_prefix() == unfinished_row, "follows a row without a tail");
      require(!key.is_tail() || embedded::HasEarlierPages(page), "denies its earlier pages");
    }
    const embedded::OwnedPosition bound = key.bound();
    for (embedded::PageReader reader(page); reader.cell(); reader.Advance(), ++stored.cells) {
      require(last.view() < *reader.cell() && *reader.cell() <= bound.view(), "has a cell out of place");
      last = embedded::OwnedPosition(*reader.cell());
    }
    unfinished_row = key.is_tail() ? "" : key.row_prefix();
    last = key.is_tail() ? embedded::OwnedPosition() : bound;
    ++stored.pages;
  }
  Check(entry->status());
  if (!unfinished_row.empty()) throw Error(Code::kCorruption, "the last row has no tail");
  return stored;
}

}  // namespace

FamilySchema FamilyWith(const std::string& name, const Retention& retention) {
  constexpr std::array kKeepDeleted = {"FALSE", "TRUE", "TTL"};
  FamilySchema family{name};
  family.SetNumber("VERSIONS", retention.max_versions);
  family.SetNumber("MIN_VERSIONS", retention.min_versions);
  family.SetNumber("TTL", retention.ttl_seconds);
  family.attributes["KEEP_DELETED_CELLS"] = kKeepDeleted.at(static_cast<size_t>(retention.keep_deleted));
  return family;
}

std::vector<Change> ManyPuts(int count, size_t value_bytes) {
  std::vector<Change> puts;
  puts.reserve(count);
  for (int i = 0; i < count; ++i) {
    puts.push_back(Put(fmt::format("{:06}", i), std::string(value_bytes, static_cast<char>(i))));
  }
  return puts;
}

std::vector<Piece> Fetch(Scanner& scanner, int64_t count) {
  PieceSink sink;
  RunBlocking(scanner.Fetch(count, sink));
  return std::move(sink.pieces);
}

TestEngine::TestEngine(embedded::Options options) : options_(std::move(options)) {
  options_.directory = directory_.path();
  options_.clock = [this] { return now.load(); };
  options_.file_system = disk.MakeFileSystem();
  Reopen();
}

void TestEngine::Reopen() {
  engine_.reset();
  engine_ = std::make_unique<embedded::EmbeddedEngine>(options_, pool_);
}

void TestEngine::CreateFamilies(std::vector<FamilySchema> families) {
  TableSchema schema{table, std::move(families)};
  Normalize(schema);
  RunBlocking(engine_->CreateTable(schema, {}));
}

void TestEngine::Alter(std::vector<FamilySchema> families) {
  RunBlocking(engine_->AlterTable(table, [&](TableSchema& schema) {
    schema.families = std::move(families);
    Normalize(schema);
  }));
}

void TestEngine::Truncate() {
  Disable();
  RunBlocking(engine_->TruncateTable(table, false));
}

WriteResult TestEngine::Write(const RowWrite& write) {
  WriteResult result = std::move(RunBlocking(engine_->Write(table, std::span(&write, 1))).at(0));
  if (result.failure) std::rethrow_exception(result.failure);
  return result;
}

std::vector<Piece> TestEngine::Read(std::span<const Get> gets) {
  PieceSink sink;
  RunBlocking(engine_->Read(table, gets, sink));
  return std::move(sink.pieces);
}

std::vector<Cell> TestEngine::Cells(const std::string& row) {
  const Get get = AllVersionsOf(row);
  return std::move(Read(std::span(&get, 1)).at(0).cells);
}

void TestEngine::Compact(bool major) {
  RunBlocking(engine_->Compact(table, major));
  AwaitJanitor();
}

void TestEngine::Flush() { Check(engine_->BorrowStore()->db().Flush({})); }

void TestEngine::CompactFiles() {
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
  Check(engine_->BorrowStore()->db().CompactRange(options, nullptr, nullptr));
}

void TestEngine::AwaitJanitor() { engine_->BorrowStore()->janitor().AwaitIdle(); }

Stored TestEngine::StoredInTable() {
  const std::shared_ptr<embedded::Store> store = engine_->BorrowStore();
  return CountStored(store->db(), embedded::SpacePrefix(store->catalog()->TableNamed(table)->cell_space));
}

Stored TestEngine::StoredInAll() { return CountStored(engine_->BorrowStore()->db(), "r"); }

uint64_t TestEngine::OpenSnapshots() {
  uint64_t count = 0;
  engine_->BorrowStore()->db().GetIntProperty(rocksdb::DB::Properties::kNumSnapshots, &count);
  return count;
}

}  // namespace cellar::test
