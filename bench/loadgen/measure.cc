#include "loadgen/measure.h"

#include <sys/epoll.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <future>
#include <span>
#include <stdexcept>
#include <thread>
#include <vector>

#include "loadgen/connection.h"
#include "loadgen/posix.h"

namespace cellar::bench {
namespace {

using Seconds = std::chrono::duration<double>;

struct Conversation {
  Connection connection;
  std::unique_ptr<Client> client;
  Clock::time_point timed_from{};
};

// What one thread saw, or all of them.
struct Record {
  void CountIn(size_t interval, uint64_t calls) {
    if (interval >= calls_by_interval.size()) calls_by_interval.resize(interval + 1);
    calls_by_interval[interval] += calls;
  }

  Latencies latencies;
  std::vector<uint64_t> calls_by_interval;
};

struct Schedule {
  Clock::time_point start;
  Clock::time_point deadline;
  Clock::duration interval;
};

Clock::duration DurationOf(double seconds) { return std::chrono::duration_cast<Clock::duration>(Seconds(seconds)); }

// Reads what has come, and returns the time if that completed the call.
std::optional<Clock::time_point> Advance(Conversation& conversation) {
  const std::optional<std::string_view> reply = conversation.connection.Receive();
  if (!reply) return std::nullopt;
  const Clock::time_point now = Clock::now();
  conversation.client->CheckReply(*reply);
  const std::string_view follow_up = conversation.client->FollowUp();
  if (follow_up.empty()) return now;
  conversation.connection.Send(follow_up);
  return std::nullopt;
}

// Returns false if the client has nothing left to send.
bool SendNext(Conversation& conversation, Clock::time_point timed_from) {
  const std::string_view request = conversation.client->NextRequest();
  if (request.empty()) return false;
  conversation.timed_from = timed_from;
  conversation.connection.Send(request);
  return true;
}

// Gives those of `events` that are ready. With nothing left to send, silence is a failure.
std::span<const epoll_event> AwaitReplies(const FileDescriptor& epoll, std::span<epoll_event> events, bool can_send) {
  constexpr int kTimeoutMs = std::chrono::milliseconds(kStallLimit).count();
  const int ready = epoll_wait(epoll.get(), events.data(), static_cast<int>(events.size()), can_send ? 1 : kTimeoutMs);
  if (ready < 0 && errno == EINTR) return {};
  if (Checked(ready, "epoll_wait") == 0 && !can_send) throw std::runtime_error("the server stopped answering");
  return events.first(static_cast<size_t>(ready));
}

// Sends until the deadline, then waits for the calls in flight so that totals can be checked exactly. Calls fall due
// one `gap` apart, and those that a stall has held up are made up for, with their wait counted.
Record Drive(std::span<Conversation> conversations, Clock::duration gap, const Schedule& schedule) {
  const FileDescriptor epoll(Checked(epoll_create1(0), "epoll_create1"));
  std::vector<Conversation*> idle;
  for (Conversation& conversation : conversations) {
    epoll_event event{.events = EPOLLIN, .data = {.ptr = &conversation}};
    Checked(epoll_ctl(epoll.get(), EPOLL_CTL_ADD, conversation.connection.descriptor(), &event), "epoll_ctl");
    idle.push_back(&conversation);
  }
  size_t in_flight = 0;
  Clock::time_point due = Clock::now();
  const auto send_what_is_due = [&](Clock::time_point now) {
    for (; !idle.empty() && due <= now; due += gap, idle.pop_back()) {
      if (SendNext(*idle.back(), gap == Clock::duration::zero() ? Clock::now() : due)) ++in_flight;
    }
  };
  send_what_is_due(due);

  Record record;
  std::vector<epoll_event> events(conversations.size());
  while (in_flight > 0 || !idle.empty()) {
    for (const epoll_event& event : AwaitReplies(epoll, events, !idle.empty())) {
      Conversation& conversation = *static_cast<Conversation*>(event.data.ptr);
      const std::optional<Clock::time_point> now = Advance(conversation);
      if (!now) continue;
      record.latencies.push_back(*now - conversation.timed_from);
      record.CountIn((*now - schedule.start) / schedule.interval, 1);
      --in_flight;
      idle.push_back(&conversation);
      if (*now < schedule.deadline) send_what_is_due(*now);
    }
    const Clock::time_point now = Clock::now();
    if (now >= schedule.deadline) idle.clear();
    send_what_is_due(now);
  }
  return record;
}

Record DriveOnThreads(std::span<Conversation> conversations, const Options& options, const Schedule& schedule) {
  const size_t threads = std::min(options.threads, conversations.size());
  Clock::duration gap{};
  if (options.calls_per_second != 0) gap = Clock::duration(std::chrono::seconds(threads)) / options.calls_per_second;
  std::vector<std::future<Record>> shares;
  for (size_t threads_left = threads; threads_left > 0; --threads_left) {
    const size_t share = conversations.size() / threads_left;
    shares.push_back(std::async(std::launch::async, Drive, conversations.first(share), gap, schedule));
    conversations = conversations.subspan(share);
  }
  Record all;
  for (std::future<Record>& share : shares) {
    const Record record = share.get();
    all.latencies.insert(all.latencies.end(), record.latencies.begin(), record.latencies.end());
    for (size_t index = 0; index < record.calls_by_interval.size(); ++index) {
      all.CountIn(index, record.calls_by_interval[index]);
    }
  }
  return all;
}

// The last interval with a call in it is cut short, as are any past the deadline.
double WorstRate(const Record& record, const Schedule& schedule) {
  const auto whole = std::min<int64_t>(std::ssize(record.calls_by_interval) - 1,
                                       (schedule.deadline - schedule.start) / schedule.interval);
  if (whole <= 0) return 0;
  const uint64_t fewest = std::ranges::min(std::span(record.calls_by_interval).first(whole));
  return static_cast<double>(fewest) / Seconds(schedule.interval).count();
}

double PercentileMs(Latencies& latencies, size_t percent) {
  if (latencies.empty()) return 0;
  const auto position = latencies.begin() + static_cast<std::ptrdiff_t>(latencies.size() * percent / 100);
  std::ranges::nth_element(latencies, position);
  return std::chrono::duration<double, std::milli>(*position).count();
}

// User plus system time over all of a process's threads; zero for pid zero.
double CpuMicroseconds(pid_t pid) {
  if (pid == 0) return 0;
  clockid_t clock{};
  if (clock_getcpuclockid(pid, &clock) != 0) throw std::runtime_error("no process has pid " + std::to_string(pid));
  timespec used{};
  Checked(clock_gettime(clock, &used), "clock_gettime");
  return static_cast<double>(used.tv_sec) * 1e6 + static_cast<double>(used.tv_nsec) / 1e3;
}

double BackendCpuMicroseconds(const Options& options) {
  double total = 0;
  for (const int pid : options.backend_pids) total += CpuMicroseconds(pid);
  return total;
}

}  // namespace

Measurement Measure(Workload& workload, const Options& options) {
  workload.Prepare();
  std::this_thread::sleep_for(Seconds(options.pause_seconds));
  std::vector<Conversation> conversations;
  conversations.reserve(options.connections);
  for (size_t index = 0; index < options.connections; ++index) {
    conversations.push_back({workload.Connect(), workload.NewClient(index)});
  }

  const double client_cpu_before = CpuMicroseconds(getpid());
  const double server_cpu_before = CpuMicroseconds(options.server_pid);
  const double backend_cpu_before = BackendCpuMicroseconds(options);
  const Clock::time_point start = Clock::now();
  const Clock::time_point deadline =
      workload.total_items() ? Clock::time_point::max() : start + DurationOf(options.duration_seconds);
  std::future<Latencies> sampling = std::async(std::launch::async, &Workload::SampleLags, &workload, deadline);
  const Schedule schedule{start, deadline, DurationOf(options.interval_seconds)};
  Record record = DriveOnThreads(conversations, options, schedule);
  Latencies& latencies = record.latencies;
  const Seconds elapsed = Clock::now() - start;
  const double client_cpu = CpuMicroseconds(getpid()) - client_cpu_before;
  const double server_cpu = CpuMicroseconds(options.server_pid) - server_cpu_before;
  const double backend_cpu = BackendCpuMicroseconds(options) - backend_cpu_before;

  const uint64_t calls = latencies.size();
  Latencies lags = sampling.get();
  workload.Verify(calls);
  return {
      .calls = calls,
      .per_second = static_cast<double>(workload.total_items().value_or(calls)) / elapsed.count(),
      .worst_per_second = WorstRate(record, schedule),
      .p50_ms = PercentileMs(latencies, 50),
      .p99_ms = PercentileMs(latencies, 99),
      .client_cpu_us_per_call = client_cpu / static_cast<double>(calls),
      .server_cpu_us_per_call = server_cpu / static_cast<double>(calls),
      .backend_cpu_us_per_call = backend_cpu / static_cast<double>(calls),
      .lag_p50_ms = PercentileMs(lags, 50),
      .lag_p99_ms = PercentileMs(lags, 99),
  };
}

}  // namespace cellar::bench
