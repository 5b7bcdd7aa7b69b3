#include "service/sites/switchboard.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <list>

#include "service/sites/peer.h"

namespace cellar::sites {
namespace {

constexpr size_t kLinesMax = 256;
// In rounds.
constexpr int kPollWait = 2;
constexpr int kSilenceMax = 4;
constexpr int kCallWait = 120;

}  // namespace

class Switchboard::Line final : public Link {
 public:
  Line(Scheduler& scheduler, Duration round) : scheduler_(scheduler), round_(round) {}

  Task<std::string> Call(std::string request) override {
    const auto call = calls_.insert(calls_.end(), {++serials_, std::move(request)});
    const absl::Cleanup ended = [this, call] { calls_.erase(call); };
    changed_.Notify();
    const Time deadline = scheduler_.Now() + (kCallWait * round_);
    while (!call->answer && !call->is_lost && !is_closed_ && scheduler_.Now() < deadline) {
      co_await scheduler_.Wait(changed_, round_);
    }
    if (!call->answer) throw Error(Code::kUnavailable, "the site has stopped answering");
    co_return std::move(*call->answer);
  }

  Task<> AnswerPoll(pb::Poll& poll, pb::Reply& reply) {
    heard_at = scheduler_.Now();
    const int lane = static_cast<int>(poll.lane());
    for (Waiting& call : calls_) {
      if (!call.lane || call.answer) continue;
      // The poll with the answer may be under way, but if another has followed, it went to some other server.
      if (poll.counts(*call.lane) < call.count + (call.lane == lane ? 1 : 2)) continue;
      if (call.id == poll.answered()) call.answer = std::move(*poll.mutable_answer());
      call.is_lost = true;
      changed_.Notify();
    }
    const Time deadline = heard_at + (kPollWait * round_);
    while (!is_closed_ && scheduler_.Now() < deadline) {
      const auto call = std::ranges::find_if(calls_, [](const Waiting& each) { return !each.lane; });
      if (call != calls_.end()) {
        call->lane = lane;
        call->count = poll.counts(lane);
        reply.set_call_id(call->id);
        reply.set_call(std::move(call->request));
        co_return;
      }
      co_await scheduler_.Wait(changed_, deadline - scheduler_.Now());
    }
  }

  void Close() override {
    is_closed_ = true;
    changed_.Notify();
  }
  [[nodiscard]] bool is_closed() const override { return is_closed_; }
  [[nodiscard]] std::string address() const override { return {}; }

  Time heard_at;

 private:
  struct Waiting {
    uint64_t id;
    std::string request;
    // Of the poll that took it.
    std::optional<int> lane{};
    uint64_t count = 0;
    std::optional<std::string> answer{};
    // Its lane has polled again.
    bool is_lost = false;
  };

  Scheduler& scheduler_;
  Duration round_;
  std::list<Waiting> calls_;
  // From the clock, so that an answer meant for an earlier line fits no call of this one.
  uint64_t serials_ = scheduler_.Now().time_since_epoch().count();
  Signal changed_;
  bool is_closed_ = false;
};

Task<> Switchboard::AnswerPoll(pb::Poll poll, pb::Reply& reply) {
  if (is_closed_) throw Busy("the server is stopping");
  if (poll.lane() >= kLanes || poll.counts_size() != kLanes)
    throw Error(Code::kInvalidArgument, "the poll is malformed");
  if (!lines_.contains(poll.dialler())) {
    if (lines_.size() >= kLinesMax) throw Error(Code::kRefused, "{} servers have dialled this one already", kLinesMax);
    const auto added = std::make_shared<Line>(scheduler_, settings_.round);
    lines_.emplace(poll.dialler(), added);
    scheduler_.Spawn(Watch(poll.dialler(), added));
    attend_(added);
  }
  const std::shared_ptr<Line> line = lines_.at(poll.dialler());
  co_await line->AnswerPoll(poll, reply);
}

Task<> Switchboard::Watch(uint64_t dialler, std::shared_ptr<Line> line) {
  do {
    co_await scheduler_.Sleep(settings_.round);
  } while (scheduler_.Now() < line->heard_at + (kSilenceMax * settings_.round));
  line->Close();
  lines_.erase(dialler);
}

void Switchboard::Close() {
  is_closed_ = true;
  for (const auto& [dialler, line] : lines_) line->Close();
}

Task<> RunLane(Scheduler& scheduler, const Settings& settings, std::shared_ptr<Link> link,
               std::shared_ptr<pb::Poll> common, int lane, std::function<Task<std::string>(std::string)> answer) {
  for (pb::Poll poll; !link->is_closed();) {
    scheduler.ThrowIfStopped();
    common->set_counts(lane, common->counts(lane) + 1);
    poll.MergeFrom(*common);
    poll.set_lane(lane);
    pb::Request request;
    *request.mutable_poll() = std::exchange(poll, {});
    try {
      pb::Reply reply = co_await Exchange(*link, std::move(request));
      if (reply.call_id() == 0) continue;
      std::string answered = co_await answer(std::move(*reply.mutable_call()));
      poll.set_answered(reply.call_id());
      poll.set_answer(std::move(answered));
      continue;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the greeting meets the same failure, and reports it.
    }
    // One lane is enough to notice that the site is back.
    co_await scheduler.Sleep(poll.lane() == 0 ? settings.round / 4 : settings.round);
  }
}

}  // namespace cellar::sites
