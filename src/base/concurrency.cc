#include "base/concurrency.h"

#include <map>
#include <vector>

namespace cellar {

void PostTogether(Executor& target, std::function<void()> work) {
  using Outbox = std::map<Executor*, std::vector<std::function<void()>>>;
  thread_local Outbox outbox;
  if (outbox.empty()) {
    Executor::Current().Post([] {
      for (auto& [executor, parcel] : std::exchange(outbox, {})) {
        executor->Post([all = std::move(parcel)] {
          for (const std::function<void()>& each : all) each();
        });
      }
    });
  }
  outbox[&target].push_back(std::move(work));
}

}  // namespace cellar
