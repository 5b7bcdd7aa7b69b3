// The input plays the other site. A step's body is a request from it, or its reply to the next call of the step's kind.
// The sites have greeted each other. Afterwards the keys must still work.

#include <deque>

#include "target.h"
#include "test_site.h"

namespace cellar::fuzz {
namespace {

namespace pb = sites::pb;
using std::chrono::milliseconds;

enum Kind : uint8_t { kRequest, kToHello, kToKeys, kToSpans, kToMembers, kToClocks, kKinds };

Kind KindOfReplyTo(const std::string& bytes) {
  pb::Request request;
  request.ParseFromString(bytes);
  if (request.has_hello()) return kToHello;
  if (!request.keys().empty()) return kToKeys;
  if (!request.spans().empty()) return kToSpans;
  return request.members().empty() ? kToClocks : kToMembers;
}

Step StepOf(Kind kind, const std::string& body) {
  Step step;
  step.set_kind(kind);
  step.set_body(body);
  return step;
}

Input InputOf(const std::vector<Step>& steps) {
  Input input;
  input.mutable_steps()->Add(steps.begin(), steps.end());
  return input;
}

class PeerTarget final : public Target {
 public:
  PeerTarget() {
    Record();
    const auto first_body = [this](const auto& fits) { return std::ranges::find_if(recorded_, fits)->body(); };
    hello_ = first_body([](const Step& step) { return IsRequest(step, kToHello); });
    welcome_ = first_body([](const Step& step) { return step.kind() == kToHello; });
    const Input keys =
        InputOf({StepOf(kRequest, first_body([](const Step& step) { return IsRequest(step, kToKeys); }))});
    Require(!Play(keys).outcomes().empty(), "the recorded keys get as far as a merge");
  }

  void Run(const Input& input) override { Play(input); }

  std::vector<Input> Seeds() override {
    std::vector<Input> seeds;
    std::vector<Step> replies;
    for (const Step& step : recorded_) {
      pb::Request request;
      if (step.kind() != kRequest) replies.push_back(step);
      if (step.kind() != kRequest || !request.ParseFromString(step.body())) continue;
      if (request.keys().empty()) seeds.push_back(InputOf({step}));
      for (pb::Request one = request; const pb::Key& key : request.keys()) {
        one.clear_keys();
        *one.add_keys() = key;
        seeds.push_back(InputOf({StepOf(kRequest, one.SerializeAsString())}));
      }
    }
    for (; !replies.empty(); replies.resize(replies.size() / 2)) seeds.push_back(InputOf(replies));
    return seeds;
  }

 private:
  static bool IsRequest(const Step& step, Kind of) {
    return step.kind() == kRequest && KindOfReplyTo(step.body()) == of;
  }

  // What the real site says, also of keys and properties that are new.
  void Record() {
    test::Timeline timeline(1);
    TestSite ours(timeline, history_.ours);
    TestSite theirs(timeline, history_.theirs);
    ours.Dial([&](std::string request) { return AnswerAndRecord(theirs, std::move(request)); });
    theirs.Dial([&](std::string request) {
      recorded_.push_back(StepOf(kRequest, request));
      return ours.site().Answer(std::move(request));
    });
    timeline.RunFor(milliseconds(3000));
    theirs.ChangeProps();
    for (const UsualKey& key : UsualKeys()) theirs.Write({key.name.bucket, "new"}, key.updates.front());
    timeline.RunFor(milliseconds(3000));
    ours.Stop();
    theirs.Stop();
    timeline.RunToEnd();
  }

  Task<std::string> AnswerAndRecord(TestSite& site, std::string request) {
    std::string reply = co_await site.site().Answer(request);
    recorded_.push_back(StepOf(KindOfReplyTo(request), reply));
    co_return reply;
  }

  using Replies = std::array<std::deque<std::string>, kKinds>;

  Task<std::string> NextReply(Replies& replies, Kind kind) const {
    if (replies[kind].empty() && kind == kToHello) co_return welcome_;
    if (replies[kind].empty()) throw Error(Code::kUnavailable, "no reply");
    std::string reply = std::move(replies[kind].front());
    replies[kind].pop_front();
    co_return reply;
  }

  // Returns the last reply.
  pb::Reply Play(const Input& input) {
    Replies steps;
    for (const Step& step : input.steps()) steps[step.kind() % kKinds].push_back(step.body());
    const bool has_replies = std::cmp_not_equal(steps[kRequest].size(), input.steps_size());
    test::Timeline timeline(1);
    TestSite site(timeline, history_.ours);
    site.Dial([&](const std::string& request) { return NextReply(steps, KindOfReplyTo(request)); });
    timeline.Await(site.site().Answer(hello_));
    timeline.RunFor(milliseconds(100));
    pb::Reply reply;
    for (const std::string& request : steps[kRequest]) {
      const std::string bytes = timeline.Await(site.site().Answer(request));
      Require(reply.ParseFromString(bytes), "a site's reply parses", bytes);
    }
    // Time to pass on what has come, to sweep and to collect.
    timeline.RunFor(milliseconds(has_replies ? 4000 : 1200));
    timeline.Await(site.site().Status());
    site.CheckChangedKeys(history_.ours);
    return reply;
  }

  History history_;
  std::vector<Step> recorded_;
  std::string hello_;
  std::string welcome_;
};

}  // namespace

std::unique_ptr<Target> NewPeerTarget() { return std::make_unique<PeerTarget>(); }

}  // namespace cellar::fuzz
