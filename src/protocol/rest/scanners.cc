#include <sys/random.h>

#include <charconv>

#include "model/filter/parse.h"
#include "protocol/rest/call.h"
#include "protocol/rest/cell_encoder.h"
#include "protocol/rest/handlers.h"

namespace cellar::rest {
namespace {

// A scanner is known by 8 hex digits of its id and 16 of a secret, as the id alone is short enough to guess.
constexpr size_t kIdDigits = 8;

struct ScannerStyle {
  TableName table;
  uint64_t secret;
  int64_t batch_cells;
};

struct OpenedScanner {
  Scanners::Id id;
  int64_t batch_cells;
};

std::string NameOf(Scanners::Id id, uint64_t secret) { return fmt::format("{:08x}{:016x}", id, secret); }

uint64_t NewSecret() {
  uint64_t secret = 0;
  if (::getrandom(&secret, sizeof(secret), 0) != sizeof(secret)) {
    throw Error(Code::kUnavailable, "cannot get random bytes: {}", LastSystemError());
  }
  return secret;
}

OpenedScanner Find(const Call& call) {
  const TableName table = call.table();
  const std::string_view name = call.path[2];
  Scanners::Id id = 0;
  const std::string_view id_digits = name.substr(0, kIdDigits);
  std::from_chars(id_digits.data(), id_digits.data() + id_digits.size(), id, 16);
  std::any any_style;
  try {
    any_style = call.services.scanners.StyleOf(id);
  } catch (const Error& error) {
    if (error.code() != Code::kScannerNotFound) throw;
  }
  const auto* style = std::any_cast<ScannerStyle>(&any_style);
  if (!style || style->table != table || NameOf(id, style->secret) != name) {
    throw Error(Code::kScannerNotFound, "scanner {} of table {} was closed, has expired or never existed", Quoted(name),
                Quoted(table.text()));
  }
  return {id, style->batch_cells};
}

Scan ScanOf(GivenScanner& given) {
  Scan scan{KeyRange::OfScan(std::move(given.start_row), std::move(given.end_row), given.reversed), given.reversed,
            std::move(given.selection)};
  scan.row_limit = LimitIfPositive(given.limit);
  if (given.filter.find_first_not_of(" \t\r\n") != std::string::npos) {
    scan.selection.filter = ParseFilterJson(given.filter);
  }
  return scan;
}

}  // namespace

Task<> OpenScanner(const Call& call) {
  ScannerStyle style{call.table(), NewSecret(), kUnlimited};
  Scan scan;
  const auto decode = [&] {
    GivenScanner given = ParseScanner(call.body);
    style.batch_cells = LimitIfPositive(given.batch);
    scan = ScanOf(given);
  };
  co_await call.Decode(decode);
  std::any any_style = style;
  const Scanners::Id id = co_await call.services.scanners.Open(style.table, std::move(scan), std::move(any_style));
  call.SetCreated({style.table.text(), "scanner", NameOf(id, style.secret)});
}

Task<> ReadScanner(const Call& call) {
  const OpenedScanner scanner = Find(call);
  const int64_t rows = LimitIfPositive(call.Number("n", 0));
  int64_t batch_cells = call.Number("c", 0);
  if (batch_cells <= 0) batch_cells = scanner.batch_cells;
  // It would use up cells that nobody sees.
  if (call.request.method == "HEAD") co_return;

  const auto cells = call.BeginCells(CellEncoder::Source::kScanner);
  cells->StopAfterCells(call.reply_format == Format::kRaw ? 1 : batch_cells);
  std::shared_ptr<Scanners::Delivery> delivery;
  try {
    delivery = co_await call.services.scanners.FetchToDeliver(scanner.id, rows, *cells);
  } catch (const Error& error) {
    if (error.code() != Code::kTableDisabled) throw;
    throw net::HttpError(410, "{}", error.what());
  }
  cells->Finish();
  if (cells->rows() == 0) {
    call.response.status = 204;
    call.response.headers.clear();
    call.response.body.Clear();
    delivery->Confirm();
  } else {
    call.response.on_delivered = [delivery] { delivery->Confirm(); };
  }
  call.response.headers.emplace_back("Cache-Control", "no-store");
}

Task<> CloseScanner(const Call& call) {
  call.services.scanners.Close(Find(call).id);
  co_return;
}

}  // namespace cellar::rest
