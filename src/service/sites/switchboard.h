#pragma once

#include <functional>
#include <map>
#include <memory>

#include "service/sites/scheduler.h"
#include "service/sites/settings.h"
#include "sites.pb.h"

// Lets a site call one that it cannot dial, so naming a peer at one end is enough. The dialler keeps some polls
// waiting; the reply to one is a call, and the next poll on that lane brings the answer.
namespace cellar::sites {

// More than the calls that a site makes at once, so that some poll always shows that the dialler is there.
constexpr uint32_t kLanes = 8;

class Switchboard {
 public:
  using Attend = std::function<void(std::shared_ptr<Link>)>;

  Switchboard(Scheduler& scheduler, const Settings& settings, Attend attend)
      : scheduler_(scheduler), settings_(settings), attend_(std::move(attend)) {}

  Task<> AnswerPoll(pb::Poll poll, pb::Reply& reply);
  // Ends the polls, and refuses more.
  void Close();

 private:
  class Line;

  Task<> Watch(uint64_t dialler, std::shared_ptr<Line> line);

  Scheduler& scheduler_;
  const Settings& settings_;
  Attend attend_;
  std::map<uint64_t, std::shared_ptr<Line>> lines_;
  bool is_closed_ = false;
};

// The dialler's side of one lane, until the link is closed. `common` has the dialler and the counts.
Task<> RunLane(Scheduler& scheduler, const Settings& settings, std::shared_ptr<Link> link,
               std::shared_ptr<pb::Poll> common, int lane, std::function<Task<std::string>(std::string)> answer);

}  // namespace cellar::sites
