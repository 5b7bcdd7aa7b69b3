#include "engine/hbase/multi_call.h"

#include <algorithm>

#include "engine/hbase/meta_table.h"
#include "hbase_rpc.pb.h"

namespace cellar::hbase {
namespace {

using RegionAction = pb::MultiRequest::RegionAction;
using RegionOutcome = pb::MultiResponse::RegionOutcome;

// The submissions that one RegionAction carries.
struct Part {
  std::span<Submission*> members;
  bool is_of_gets;
};

bool StandsApart(const Action& action) { return !action.condition.empty() || (action.writes() && !action.get.empty()); }

// Rows go in order, so that two calls never wait for each other's row locks.
auto OrderOf(const Submission* submission) {
  return std::tuple(StandsApart(submission->action), &submission->location, submission->action.row);
}

std::vector<Part> PartsOf(std::span<Submission*> submissions) {
  std::ranges::sort(submissions, {}, OrderOf);
  std::vector<Part> parts;
  while (!submissions.empty()) {
    const Submission& first = *submissions.front();
    const auto differs = [&first](const Submission* other) {
      return &other->location != &first.location || StandsApart(other->action);
    };
    const size_t count = std::find_if(submissions.begin() + 1, submissions.end(), differs) - submissions.begin();
    if (first.action.writes()) parts.push_back({submissions.first(count), false});
    if (!first.action.get.empty()) parts.push_back({submissions.first(count), true});
    submissions = submissions.subspan(count);
  }
  return parts;
}

void Add(const Part& part, RegionAction& out, std::string& cells) {
  const Submission& first = *part.members.front();
  SetRegionName(first.location.region.name, *out.mutable_region());
  if (!part.is_of_gets) {
    out.set_atomic(true);
    if (!first.action.condition.empty()) out.set_condition(first.action.condition);
  }
  for (uint32_t index = 0; const Submission* member : part.members) {
    if (part.is_of_gets) {
      pb::MultiRequest::Action& get = *out.add_actions();
      get.set_index(index++);
      get.set_get(member->action.get);
      continue;
    }
    for (const std::string& mutation : member->action.mutations) out.add_actions()->set_mutation(mutation);
    cells += member->action.cells;
  }
}

// A get after mutations is only a convenience, so its failure is not the action's.
void FailGet(Submission& submission, const std::exception_ptr& failure) {
  if (!submission.action.writes()) submission.failure = failure;
}

void TakeGets(const Part& part, const RegionOutcome& region, Cells& block) {
  if (region.has_exception()) {
    const std::exception_ptr failure = FailureOf(region.exception().name(), region.exception().value());
    for (Submission* member : part.members) FailGet(*member, failure);
    return;
  }
  if (std::cmp_not_equal(region.outcomes_size(), part.members.size())) ThrowMalformedReply("a list of results");
  for (size_t index = 0; const pb::MultiResponse::Outcome& outcome : region.outcomes()) {
    if (outcome.index() != index) ThrowMalformedReply("a list of results");
    Submission& member = *part.members[index++];
    if (outcome.has_exception()) {
      FailGet(member, FailureOf(outcome.exception().name(), outcome.exception().value()));
      continue;
    }
    member.action.found = Cells{block.owner, TakeCells(block.block, outcome.result().cells_in_block())};
    member.action.exists = outcome.result().exists();
  }
}

// The results of all the increments and appends of an atomic part come as one, inside protobuf.
void TakeAccumulated(const Part& part, const pb::Result& result) {
  for (auto cell = result.cells().begin(); cell != result.cells().end();) {
    const std::string& row = cell->row();
    const auto member =
        std::ranges::lower_bound(part.members, row, {}, [](const Submission* each) { return each->action.row; });
    if (member == part.members.end() || (*member)->action.row != row) ThrowMalformedReply("a result");
    std::string block((*member)->action.accumulated.block);
    for (; cell != result.cells().end() && cell->row() == row; ++cell) {
      AppendCell(block, row,
                 {cell->family(), cell->qualifier(), static_cast<Timestamp>(cell->timestamp()), cell->value()});
    }
    (*member)->action.accumulated = Cells::Owning(std::move(block));
  }
}

void TakeWrites(const Part& part, const RegionOutcome& region) {
  std::exception_ptr failure;
  if (region.has_exception()) failure = FailureOf(region.exception().name(), region.exception().value());
  for (Submission* member : part.members) {
    member->failure = failure;
    member->shares_failure = part.members.size() > 1;
    member->action.applied = !failure && region.processed();
  }
  if (!failure && !region.outcomes().empty()) TakeAccumulated(part, region.outcomes(0).result());
}

// An exception for the whole call can come after some of its parts have been applied.
std::exception_ptr FailureOfCall(size_t writing_parts) {
  try {
    throw;
  } catch (const Setback&) {
    return std::current_exception();
  } catch (const Error& error) {
    const bool was_not_run = error.code() == Code::kUnsupported || error.code() == Code::kTooLarge;
    if (was_not_run || writing_parts == 0) return std::current_exception();
    return std::make_exception_ptr(Setback(Setback::Kind::kUnexplained, {}, error.what()));
  }
}

}  // namespace

Task<size_t> SendTogether(Connections& connections, std::span<Submission*> submissions) {
  const std::vector<Part> parts = PartsOf(submissions);
  pb::MultiRequest multi;
  size_t cell_bytes = 0;
  for (const Submission* submission : submissions) cell_bytes += submission->action.cells.size();
  std::string cells;
  cells.reserve(cell_bytes);
  for (const Part& part : parts) Add(part, *multi.add_region_actions(), cells);
  const Deadline deadline = std::ranges::min(submissions, {}, &Submission::deadline)->deadline;
  size_t bytes_each = 0;
  try {
    pb::MultiResponse response;
    Request request{"Multi", multi, deadline, cells};
    if (!submissions.front()->action.writes()) {
      const auto limit_of = [](const Submission* each) { return each->action.reply_bytes_max; };
      request.reply_bytes_max = limit_of(std::ranges::max(submissions, {}, limit_of));
    }
    Cells block = co_await connections.Call(*submissions.front()->location.server, Service::kData, request, response);
    bytes_each = (block.block.size() + response.ByteSizeLong()) / submissions.size();
    if (std::cmp_not_equal(response.region_outcomes_size(), parts.size())) ThrowMalformedReply("a list of results");
    for (int index = 0; const Part& part : parts) {
      const RegionOutcome& region = response.region_outcomes(index++);
      part.is_of_gets ? TakeGets(part, region, block) : TakeWrites(part, region);
    }
  } catch (const Error& error) {
    if (const auto* oversized = dynamic_cast<const OversizedReply*>(&error)) bytes_each = oversized->bytes();
    const std::exception_ptr failure = FailureOfCall(std::ranges::count(parts, false, &Part::is_of_gets));
    for (Submission* submission : submissions) {
      submission->failure = failure;
      submission->shares_failure = submissions.size() > 1;
    }
  }
  co_return bytes_each;
}

}  // namespace cellar::hbase
