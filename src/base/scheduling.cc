#include "base/scheduling.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cellar {
namespace {

// The thread works the same, only later, if the kernel refuses.
void Request(sched_attr attributes) {
  attributes.size = sizeof(attributes);
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

void RunThisThreadPromptly() {
  // Anybody may ask for the shortest time slice, which since Linux 6.12 mostly goes first.
  sched_attr short_slice{};
  short_slice.sched_nice = ::getpriority(PRIO_PROCESS, 0);
  short_slice.sched_runtime = 100'000;
  Request(short_slice);

  // The lowest real-time priority always does, and takes RLIMIT_RTPRIO.
  sched_attr real_time{};
  real_time.sched_policy = SCHED_FIFO;
  real_time.sched_flags = SCHED_FLAG_RESET_ON_FORK;
  real_time.sched_priority = 1;
  Request(real_time);
}

}  // namespace cellar
