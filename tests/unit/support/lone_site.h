#pragma once

#include <absl/random/random.h>

#include <chrono>

#include "service/keys/host_site.h"

namespace cellar::test {

// A site without peers.
class LoneSite final : public HostSite {
 public:
  [[nodiscard]] bool is_standing_known() const override { return true; }
  Task<> AwaitStanding() override { co_return; }
  [[nodiscard]] const Standing& standing() const override { return standing_; }

  uint64_t Random() override {
    thread_local absl::BitGen random;
    return absl::Uniform<uint64_t>(random);
  }
  uint64_t WallMicros() override {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  }

  void NoteOutbox(const std::string& /*row*/) override {}
  void NoteGarbage(const std::string& /*row*/) override {}
  void NoteDifference(const std::string& /*row*/) override {}

 private:
  Standing standing_{.id = 1};
};

}  // namespace cellar::test
