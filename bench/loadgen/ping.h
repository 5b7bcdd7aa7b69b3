#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>

#include "loadgen/workload.h"

namespace cellar::bench {

// Redis's PING, which costs a server next to nothing, and so shows what loopback allows.
class Pings final : public Workload {
 public:
  explicit Pings(const Options& options) : options_(options) {}

  Connection Connect() const override {
    return {options_.endpoint, [](std::string_view received) {
              return received.ends_with('\n') ? std::optional(received.size()) : std::nullopt;
            }};
  }
  std::unique_ptr<Client> NewClient(size_t /*index*/) override { return std::make_unique<Pinger>(); }

 private:
  class Pinger final : public Client {
   public:
    std::string_view NextRequest() override { return "*1\r\n$4\r\nPING\r\n"; }
    void CheckReply(std::string_view reply) override {
      if (reply != "+PONG\r\n") throw std::runtime_error("a PING was not answered with PONG");
    }
  };

  const Options& options_;
};

}  // namespace cellar::bench
