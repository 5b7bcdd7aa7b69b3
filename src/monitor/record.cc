#include "monitor/record.h"

#include "monitor/port.h"

namespace cellar::monitor {
namespace {

constexpr size_t kSubjectPartBytesMax = 96;

Clock::duration slow_time = Clock::duration::max();

bool IsServersFault(Code code) {
  return code == Code::kUnavailable || code == Code::kOutcomeUnknown || code == Code::kCorruption ||
         code == Code::kInternal;
}

}  // namespace

Record::Record(Record&& other) noexcept
    : client_(std::exchange(other.client_, nullptr)),
      operation_(other.operation_),
      start_(other.start_),
      subject_(std::move(other.subject_)),
      failed_(other.failed_) {}

Record::~Record() {
  if (!client_) return;
  const Clock::time_point now = Clock::now();
  Operation& counted = operation();
  counted.times.Add(now - start_);
  client_->NoteRequest(counted, now);
  if (now - start_ < slow_time) return;
  if (const auto left_out = counted.slow_lines.Admit()) {
    const std::chrono::duration<double, std::milli> took = now - start_;
    Log(Level::kWarning, fmt::format("slow {}: {:.1f} ms", Describe(), took.count()), *left_out);
  }
}

void Record::SetSubject(std::string_view name, std::string_view within) {
  subject_.assign(name.substr(0, kSubjectPartBytesMax));
  if (!within.empty()) subject_.append("/").append(within.substr(0, kSubjectPartBytesMax));
}

void Record::Fail(const Error& error, std::string_view advice) {
  if (!client_ || std::exchange(failed_, true)) return;
  Operation::Failures& failures = operation().failures.at(static_cast<size_t>(error.code()));
  ++failures.count;
  if (const auto left_out = failures.lines.Admit()) {
    const bool is_fault = IsServersFault(error.code());
    Log(is_fault ? Level::kError : Level::kInfo,
        fmt::format("{} {} ({}): {}{}{}", is_fault ? "failed" : "refused", Describe(), NameOf(error.code()),
                    error.for_log(), advice.empty() ? "" : "; ", advice),
        *left_out);
  }
}

Operation& Record::operation() const { return operation_ ? *operation_ : client_->port().unknown(); }

std::string Record::Describe() const {
  return fmt::format("{} {}{} from {}", operation().protocol, operation_ ? operation_->name : "request",
                     subject_.empty() ? "" : " on " + Quoted(subject_), client_->address());
}

void SetSlowTime(std::chrono::milliseconds time) { slow_time = time; }

}  // namespace cellar::monitor
