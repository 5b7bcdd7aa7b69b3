#pragma once

#include "cli/serve.h"
#include "monitor/report.h"
#include "net/client_loop.h"
#include "service/services.h"

namespace cellar {

// The server's site, and the thread on which it replicates.
class SiteThread final : private sites::Runtime {
 public:
  SiteThread(Engine& engine, const ServeOptions& options, size_t backlog_bytes);
  ~SiteThread() override;

  [[nodiscard]] sites::Site& site() { return site_; }
  void DialPeers();
  // Call it before what the site was started with is destroyed.
  void Stop();

  void AddFigures(monitor::Report& report);

 private:
  Executor& executor() override { return loop_; }
  void At(sites::Time time, std::function<void()> work) override { loop_.At(time, std::move(work)); }
  sites::Time Now() override { return net::ClientLoop::Clock::now(); }
  uint64_t WallMicros() override;
  uint64_t Random() override;

  const ServeOptions& options_;
  net::ClientLoop loop_{"cellar-sites"};
  sites::Site site_;
};

}  // namespace cellar
