#include "cli/site_thread.h"

#include <absl/random/random.h>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include "protocol/admin/peer_link.h"

namespace cellar {
namespace {

// No copy of a file has its inode and its time of birth, and a rename keeps both.
std::string PlaceOf(const std::filesystem::path& file) {
  struct statx facts{};
  if (::statx(AT_FDCWD, file.c_str(), 0, STATX_INO | STATX_BTIME, &facts) != 0) {
    throw Error(Code::kUnavailable, "cannot examine {}: {}", Quoted(file.string()), LastSystemError());
  }
  return fmt::format(" {} {}.{}", facts.stx_ino, facts.stx_btime.tv_sec, facts.stx_btime.tv_nsec);
}

sites::Settings SettingsOf(const ServeOptions& options, size_t backlog_bytes) {
  return {.name = options.site,
          .place = options.hbase ? "" : PlaceOf(options.data / "FORMAT"),
          .dials = !options.peers.empty(),
          .is_shared = options.hbase.has_value(),
          .write_time_max = options.hbase ? options.hbase_timeout : sites::Duration(),
          .comparison_interval = options.compare_every,
          .backlog_bytes = backlog_bytes};
}

}  // namespace

SiteThread::SiteThread(Engine& engine, const ServeOptions& options, size_t backlog_bytes)
    : options_(options), site_(engine, *this, SettingsOf(options, backlog_bytes)) {}

SiteThread::~SiteThread() { loop_.Stop(); }

uint64_t SiteThread::WallMicros() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

uint64_t SiteThread::Random() {
  thread_local absl::BitGen random;
  return absl::Uniform<uint64_t>(random);
}

void SiteThread::DialPeers() {
  for (const net::Address& peer : options_.peers) {
    site_.Dial([this, &peer] { return admin::OpenPeerLink(loop_, peer, options_.peer_credentials); });
  }
}

void SiteThread::Stop() {
  RunBlocking(site_.Stop());
  try {
    RunBlocking(site_.RecordCleanStop());
  } catch (const Error& error) {
    spdlog::warn("the next start will take this stop for a crash: {}", error.what());
  }
  loop_.Stop();
}

void SiteThread::AddFigures(monitor::Report& report) {
  const sites::SiteStatus status = RunBlocking(site_.Status());
  report.Gauge("cellar_uncollected_keys", "Keys whose removal metadata waits for other sites.", status.uncollected_keys,
               {});
  for (const sites::PeerStatus& peer : status.peers) {
    const std::string& name = peer.name.empty() ? peer.address : peer.name;
    report.Gauge("cellar_peer_state", "1 for the state that each other site is in.", 1,
                 {{"peer", name}, {"id", peer.id}, {"state", std::string(NameOf(peer.state))}});
    if (!peer.lag_seconds) continue;
    report.Gauge("cellar_peer_lag_seconds", "How long the oldest change that a site may lack has waited.",
                 *peer.lag_seconds, {{"peer", name}, {"id", peer.id}});
    report.Gauge("cellar_peer_queued_keys", "Keys that are queued for a site in memory.", peer.queued_keys,
                 {{"peer", name}, {"id", peer.id}});
  }
}

}  // namespace cellar
