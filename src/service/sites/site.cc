#include "service/sites/site.h"

#include "service/sites/inbox.h"
#include "service/sites/neighbours.h"
#include "service/sites/receiver.h"

namespace cellar::sites {
namespace {

constexpr int kInboxLooksPerRound = 500;

// For a caller, stopping is like any other failure that will pass.
template <typename T>
Task<T> UnlessStopped(Scheduler& scheduler, Task<T> task) {
  try {
    scheduler.ThrowIfStopped();
    co_return co_await task;
  } catch (const Stopped&) {
    throw Error(Code::kUnavailable, "the server is stopping");
  }
}

}  // namespace

class Site::Impl final : public HostSite {
 public:
  Impl(Engine& engine, Runtime& world, Settings chosen)
      : runtime(world), settings(std::move(chosen)), membership(engine, runtime, scheduler, settings) {}

  [[nodiscard]] bool is_standing_known() const override { return membership.is_standing_known(); }
  Task<> AwaitStanding() override { return Run(membership.AwaitStanding()); }
  [[nodiscard]] const Standing& standing() const override { return membership.standing(); }
  uint64_t Random() override { return runtime.Random(); }
  uint64_t WallMicros() override { return runtime.WallMicros(); }
  void NoteOutbox(const std::string& row) override { changes.Add(row); }
  void NoteGarbage(const std::string& row) override { garbage.Add(row); }
  void NoteDifference(const std::string& row) override {
    runtime.executor().Post([this, row] { parts->neighbours.NoteDifference(row); });
  }

  template <typename T>
  Task<T> Run(Task<T> task) {
    return RunOn(runtime.executor(), UnlessStopped(scheduler, std::move(task)));
  }

  Task<> Start() {
    co_await membership.Start();
    scheduler.Spawn(parts->collector.Run());
  }

  void Dial(const std::function<std::shared_ptr<Link>()>& open) {
    if (scheduler.is_stopped()) return;
    parts->Attend(dialled.emplace_back(open()));
    const auto poll = std::make_shared<pb::Poll>();
    poll->set_dialler(runtime.Random());
    poll->mutable_counts()->Resize(kLanes, 0);
    // Each has a link of its own, as an answer must reach the server that asked, also through a load balancer.
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      scheduler.Spawn(RunLane(scheduler, settings, dialled.emplace_back(open()), poll, static_cast<int>(lane),
                              std::bind_front(&Receiver::Answer, &parts->receiver)));
    }
  }

  Task<> Stop() {
    TaskGroup stopping;
    stopping.Start(scheduler.Stop());
    if (parts) parts->switchboard.Close();
    for (const std::shared_ptr<Link>& link : dialled) link->Close();
    co_await stopping.Join();
  }

  // From memory, so that it answers while the store does not.
  Task<SiteStatus> Status() {
    const pb::Book& book = membership.book();
    co_return SiteStatus{IdText(IdOf(book)), book.name(), parts->collector.waiting_rows(),
                         parts->neighbours.Statuses()};
  }

  Task<> Retire(std::string site) {
    const std::function<void(pb::Book&)> retire = [&site](pb::Book& book) { sites::Retire(book, site); };
    co_await membership.Change(retire);
  }

  struct Parts {
    Parts(const Context& shared, Inbox& changes)
        : context(shared), neighbours(context, merger, [&changes] { changes.Empty(); }) {}

    void Attend(std::shared_ptr<Link> link) { context.scheduler.Spawn(neighbours.Attend(std::move(link))); }

    Context context;
    Merger merger{context};
    Collector collector{context, merger};
    Neighbours neighbours;
    Switchboard switchboard{context.scheduler, context.settings, std::bind_front(&Parts::Attend, this)};
    Receiver receiver{context, merger, collector, switchboard};
  };

  Runtime& runtime;
  const Settings settings;
  Scheduler scheduler{runtime};
  Membership membership;
  std::optional<Parts> parts;
  std::vector<std::shared_ptr<Link>> dialled;
  Inbox changes{runtime, settings.round / kInboxLooksPerRound, settings.backlog_bytes,
                [this](const std::vector<std::string>& rows, bool is_complete) {
                  parts->neighbours.NoteChanges(rows, is_complete);
                }};
  Inbox garbage{runtime, settings.round / 10, settings.backlog_bytes,
                [this](const std::vector<std::string>& rows, bool is_complete) {
                  for (const std::string& row : rows) parts->collector.Note(row);
                  if (!is_complete) parts->collector.NoteLoss();
                }};
};

Site::Site(Engine& engine, Runtime& runtime, Settings settings)
    : impl_(std::make_unique<Impl>(engine, runtime, std::move(settings))) {}

Site::~Site() = default;

HostSite& Site::host() { return *impl_; }

Task<> Site::Start(KeyStore& keys, Sweeper& sweeper, Buckets& buckets, IndexEntries& index_entries) {
  impl_->parts.emplace(
      Context{keys, sweeper, buckets, index_entries, impl_->membership, impl_->scheduler, impl_->settings},
      impl_->changes);
  return impl_->Run(impl_->Start());
}

Task<> Site::Stop() { return RunOn(impl_->runtime.executor(), impl_->Stop()); }

Task<> Site::RecordCleanStop() { return RunOn(impl_->runtime.executor(), impl_->membership.RecordCleanStop()); }

void Site::Dial(std::function<std::shared_ptr<Link>()> open) {
  impl_->runtime.executor().Post([&impl = *impl_, open = std::move(open)] { impl.Dial(open); });
}

void Site::HangUp() {
  impl_->runtime.executor().Post([&impl = *impl_] { impl.parts->switchboard.Close(); });
}

Task<std::string> Site::Answer(std::string request) {
  return impl_->Run(impl_->parts->receiver.Answer(std::move(request)));
}

Task<SiteStatus> Site::Status() { return impl_->Run(impl_->Status()); }

Task<> Site::Retire(std::string site) { return impl_->Run(impl_->Retire(std::move(site))); }

}  // namespace cellar::sites
