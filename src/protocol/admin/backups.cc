#include <array>

#include "base/scalars.h"
#include "protocol/admin/handlers.h"

namespace cellar::admin {
namespace {

void Describe(const Call& call, const Backups::Job& job) {
  constexpr std::array kStates = {"running", "done", "failed"};
  call.SetJson({{"job", job.id},
                {"state", kStates.at(static_cast<size_t>(job.state))},
                {"copiedBytes", job.copied_bytes},
                {"outcome", job.outcome}});
}

}  // namespace

// The request names no place: a backup goes where the server was told at its start.
Task<> StartBackup(const Call& call) {
  for (const std::string_view name : call.target.ParameterNames()) {
    if (name != "keep") throw Error(Code::kInvalidArgument, "a backup takes no parameter {}", Quoted(name));
  }
  std::optional<size_t> keep;
  if (const std::optional<std::string> text = call.target.Parameter("keep")) {
    const int64_t count = ParseNumber("keep", *text);
    if (count < 1) throw Error(Code::kInvalidArgument, "keep must be at least 1");
    keep = count;
  }
  Describe(call, call.services.backups.Start(keep));
  call.response.status = 202;
  co_return;
}

Task<> DescribeBackup(const Call& call) {
  const std::optional<Backups::Job> job = call.services.backups.Find(call.name);
  if (!job) throw net::HttpError(410, "the server knows no such backup job; it may have restarted");
  Describe(call, *job);
  co_return;
}

}  // namespace cellar::admin
