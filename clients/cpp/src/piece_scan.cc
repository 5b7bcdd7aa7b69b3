// Table::ScanPieces. It takes cells off the socket one by one, so no reply is ever held.

#include <algorithm>
#include <exception>

#include "cellar/table.h"
#include "open_scanner.h"
#include "read_messages.h"

namespace cellar {
namespace internal {
namespace {

constexpr size_t kPieceBytes = 1 << 20;
// What the server is asked to hold at a time, going by the last reply.
constexpr size_t kReplyBytes = 4 << 20;
// So many of the largest cells fit in a reply.
constexpr int32_t kResultCellsMax = 190;
constexpr int32_t kFirstResults = 4;

// The fields of a TResult, which both servers send in this order.
constexpr int16_t kRowField = 1;
constexpr int16_t kCellsField = 2;

// Calls `read_item` for each, and returns how many there were.
uint32_t ReadList(TProtocol& in, const auto& read_item) {
  TType type{};
  uint32_t count = 0;
  in.readListBegin(type, count);
  for (uint32_t i = 0; i < count; ++i) read_item();
  in.readListEnd();
  return count;
}

class PieceScan {
 public:
  PieceScan(Session& session, const std::string& table, const ScanOptions& options, const Table::PieceVisitor& visit)
      : session_(session), table_(table), options_(options), visit_(visit), plan_(options) {}

  void Run() {
    while (!finished_) {
      // Only progress renews the retries. A fetch may succeed each time and yet only read the row in hand again.
      session_.Retry([this] {
        for (progressed_ = false; !progressed_ && !finished_;) Fetch();
      });
    }
    EndRow();
    if (visitor_failure_) std::rethrow_exception(visitor_failure_);
  }

 private:
  void Open() {
    if (verdict_ == ScanPlan::Verdict::kKeep) throw Unavailable("the scan was interrupted within a very wide row");
    plan_.RequireResumable();
    wire::TScan scan = plan_.Message();
    // Some filters need whole rows.
    if (!options_.filter) scan.__set_batchSize(kResultCellsMax);
    // One pass over a table must not push what others read out of the server's cache.
    if (!options_.limit) scan.__set_cacheBlocks(false);
    scanner_.emplace(session_, table_, scan);
  }

  void Fetch() {
    if (!scanner_ && plan_.IsFinished() && !verdict_) {
      finished_ = true;
      return;
    }
    if (!scanner_) Open();
    const int32_t asked = single_fetches_ > 0 ? 1 : std::min(results_, options_.batch_rows);
    uint32_t got = 0;
    reply_bytes_ = 0;
    try {
      const auto read = [&](TProtocol& in) { got = ReadList(in, [&] { ReadResult(in); }); };
      scanner_->connection().Stream("getScannerRows", read, scanner_->id(), asked);
    } catch (const Failure& failure) {
      if (visitor_failure_) std::rethrow_exception(visitor_failure_);
      // The rows may have grown so much that the reply is past the server's limit.
      const bool may_be_too_large = failure.kind == Failure::kRefused && asked > 1;
      if (!may_be_too_large && !failure.may_pass()) throw;
      Rewind();
      if (!may_be_too_large) throw;
      single_fetches_ = asked + 1;
      return;
    }
    if (single_fetches_ > 0) --single_fetches_;
    // Both servers fill every batch but the last.
    finished_ = finished_ || std::cmp_less(got, asked);
    results_ = static_cast<int32_t>(std::clamp<size_t>(kReplyBytes * asked / (reply_bytes_ + 1), 1, size_t{4} * asked));
  }

  // The next scanner reads the row in hand again.
  void Rewind() {
    scanner_.reset();
    if (verdict_ != ScanPlan::Verdict::kKeep) verdict_.reset();
    piece_ = {};
    piece_bytes_ = 0;
  }

  void ReadResult(TProtocol& in) {
    std::string text;
    TType type{};
    int16_t id = 0;
    in.readStructBegin(text);
    for (in.readFieldBegin(text, type, id); type != TType::T_STOP; in.readFieldBegin(text, type, id)) {
      if (id == kRowField && type == TType::T_STRING) {
        in.readBinary(text);
        if (text != piece_.key) EndRow();
        piece_.key = text;
      } else if (id == kCellsField && type == TType::T_LIST) {
        ReadList(in, [&] { ReadCell(in); });
      } else {
        in.skip(type);
      }
      in.readFieldEnd();
    }
    in.readStructEnd();
  }

  void ReadCell(TProtocol& in) {
    if (piece_bytes_ >= kPieceBytes) Deliver(/*more=*/true);
    wire::TColumnValue cell;
    cell.read(&in);
    const size_t bytes = sizeof(Cell) + cell.family.size() + cell.qualifier.size() + cell.value.size();
    piece_bytes_ += bytes;
    reply_bytes_ += bytes;
    piece_.cells.push_back(CellOf(std::move(cell)));
  }

  void EndRow() {
    if (!piece_.cells.empty()) Deliver(/*more=*/false);
    verdict_.reset();
  }

  void Deliver(bool more) {
    if (!verdict_) verdict_ = plan_.Judge(piece_.key);
    if (verdict_ == ScanPlan::Verdict::kKeep && !visitor_failure_) {
      try {
        visit_(piece_, more);
      } catch (...) {
        // The channel would take it for a fault of the connection.
        visitor_failure_ = std::current_exception();
      }
      if (scanner_) scanner_->connection().RestartTimeout();
    }
    progressed_ = progressed_ || verdict_ == ScanPlan::Verdict::kKeep;
    finished_ = finished_ || verdict_ == ScanPlan::Verdict::kPastEnd || visitor_failure_;
    piece_.cells.clear();
    piece_bytes_ = 0;
  }

  Session& session_;
  const std::string& table_;
  const ScanOptions& options_;
  const Table::PieceVisitor& visit_;
  ScanPlan plan_;
  std::optional<OpenScanner> scanner_;
  int32_t results_ = kFirstResults;
  int32_t single_fetches_ = 0;
  size_t reply_bytes_ = 0;
  bool progressed_ = false;
  bool finished_ = false;
  std::exception_ptr visitor_failure_;

  Row piece_;
  size_t piece_bytes_ = 0;
  // On the row in hand, once a piece of it has been passed on.
  std::optional<ScanPlan::Verdict> verdict_;
};

}  // namespace
}  // namespace internal

void Table::ScanPieces(const ScanOptions& options, const PieceVisitor& visit) const {
  internal::PieceScan(*session_, name_, options, visit).Run();
}

}  // namespace cellar
