#include "service/sites/comparison.h"

#include "base/hash.h"
#include "crdt/codec.h"

namespace cellar::sites {
namespace {

constexpr uint32_t kSpanRowsMax = 1 << 16;
constexpr int kRestPerWork = 9;

struct Row {
  std::string name;
  uint64_t digest;
  // If so, a peer that has no such row is left so.
  bool may_be_forgotten;
};
using Rows = std::span<const Row>;

uint64_t DigestOf(std::string_view row, const crdt::State& state) {
  return StableHash(BigEndian(state.Digest()).append(row));
}

void AddSpan(pb::Request& request, Rows rows) {
  pb::Span& span = *request.add_spans();
  span.set_first(rows.front().name);
  if (rows.size() > 1) span.set_last(rows.back().name);
  span.set_rows(static_cast<uint32_t>(rows.size()));
  for (const Row& row : rows) span.set_digest(span.digest() + row.digest);
}

Task<pb::Reply> Ask(const Context& context, Peer& peer, Sender& sender, const std::vector<Rows>& spans) {
  for (;;) {
    co_await sender.AwaitLink();
    pb::Request request = peer.NewRequest();
    for (const Rows rows : spans) AddSpan(request, rows);
    try {
      pb::Reply reply = co_await peer.Call(std::move(request));
      if (reply.spans_size() == std::ssize(spans)) co_return reply;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the link's own task reports it.
    }
    co_await context.scheduler.Sleep(context.settings.round / 4);
  }
}

Task<std::vector<std::string>> Differences(const Context& context, Peer& peer, Sender& sender, Rows page) {
  std::vector<std::string> found;
  for (std::vector<Rows> spans{page}; !spans.empty();) {
    const pb::Reply reply = co_await Ask(context, peer, sender, spans);
    std::vector<Rows> smaller;
    for (int index = 0; Rows rows : spans) {
      const pb::Reply::Likeness likeness = reply.spans(index++);
      if (likeness == pb::Reply::EQUAL) continue;
      const bool all_differ = likeness == pb::Reply::EMPTY || rows.size() == 1;
      const size_t step = all_differ ? 1 : ((rows.size() - 1) / context.settings.fan_out) + 1;
      for (; !rows.empty(); rows = rows.subspan(std::min(step, rows.size()))) {
        if (likeness == pb::Reply::EMPTY && rows.front().may_be_forgotten) continue;
        if (all_differ) {
          found.push_back(rows.front().name);
        } else {
          smaller.push_back(rows.first(std::min(step, rows.size())));
        }
      }
    }
    spans = std::move(smaller);
  }
  co_return found;
}

pb::Reply::Likeness Judge(const pb::Span& span, size_t rows, uint64_t digest) {
  if (rows == 0) return pb::Reply::EMPTY;
  return rows == span.rows() && digest == span.digest() ? pb::Reply::EQUAL : pb::Reply::DIFFERENT;
}

// It stops as soon as this site has more rows, so the work is the asker's to choose.
Task<pb::Reply::Likeness> JudgeRange(const Context& context, const pb::Span& span) {
  RowScan scan(context, KeyRow::kHeadFamily, {span.first(), span.last() + '\0'});
  size_t rows = 0;
  uint64_t digest = 0;
  const auto add = [&](std::string_view row, const CellView& head) {
    ++rows;
    digest += DigestOf(row, crdt::DecodeHead(head.value));
  };
  const size_t rows_max = std::min(span.rows(), kSpanRowsMax) + 1;
  while (!scan.done() && rows < rows_max) co_await scan.NextPage(rows_max - rows, add);
  co_return Judge(span, rows, digest);
}

}  // namespace

Task<> Compare(const Context& context, Peer& peer, Sender& sender, bool is_routine) {
  const size_t fan_out = context.settings.fan_out;
  for (RowScan scan(context, KeyRow::kHeadFamily); !scan.done();) {
    co_await sender.AwaitLink();
    const Time began = context.scheduler.Now();
    std::vector<Row> page;
    const auto add = [&](std::string_view row, const CellView& head) {
      const crdt::State state = crdt::DecodeHead(head.value);
      page.push_back({std::string(row), DigestOf(row, state), is_routine && !state.exists()});
    };
    co_await scan.NextPage(fan_out * fan_out * fan_out, add);
    if (page.empty()) break;
    std::vector<std::string> rows = co_await Differences(context, peer, sender, page);
    const Duration worked = std::min(context.scheduler.Now() - began, context.settings.round);
    co_await sender.Supply(std::move(rows), Backlog::Reason::kDiffers);
    if (is_routine) co_await context.scheduler.Sleep(worked * kRestPerWork);
  }
}

Task<> AnswerSpans(const Context& context, const pb::Request& request, pb::Reply& reply) {
  std::vector<Get> gets;
  std::vector<int> singles;
  const std::shared_ptr<const Selection> head = HeadAndOutbox();
  for (const pb::Span& span : request.spans()) {
    ValidateRowKey(span.first());
    pb::Reply::Likeness likeness = pb::Reply::DIFFERENT;
    if (span.rows() > 1) {
      likeness = co_await JudgeRange(context, span);
    } else {
      singles.push_back(reply.spans_size());
      gets.push_back({span.first(), head});
    }
    reply.add_spans(likeness);
  }
  for (size_t done = 0; done < gets.size();) {
    const std::vector<Reading> readings = co_await ReadRows(context.keys, std::span(gets).subspan(done));
    for (const auto& [key, is_cut] : readings) {
      const pb::Span& span = request.spans(singles[done]);
      reply.set_spans(singles[done++], Judge(span, key.has_head ? 1 : 0, DigestOf(span.first(), key.state)));
    }
  }
}

}  // namespace cellar::sites
