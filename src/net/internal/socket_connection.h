#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "net/connection.h"
#include "net/internal/tls_session.h"

namespace cellar::net {

struct TlsSetup {
  TlsContext certificate;
  ThreadPool* handshakes;
};

class SocketConnection final : public Connection {
 public:
  SocketConnection(Socket socket, const Resources& resources, monitor::Client& client,
                   const std::optional<TlsSetup>& tls_setup);

  // As AwaitRequest(), for the first. It starts TLS if the client does.
  Task<bool> AwaitFirstRequest();

  [[nodiscard]] std::string_view input() const override { return {buffer_.get() + begin_, end_ - begin_}; }
  void Consume(size_t bytes) override {
    begin_ += bytes;
    bytes_to_drain_ -= std::min(bytes_to_drain_, bytes);
  }
  [[nodiscard]] bool takes_requests() const override { return !draining_ || bytes_to_drain_ != 0; }
  Task<> Receive() override;
  Task<bool> AwaitRequest() override;
  Spool& output() override { return output_; }
  Task<> Flush(std::string_view head) override;
  bool IsAbandoned() override;
  [[nodiscard]] bool can_start_tls() const override { return tls_setup_ && !tls_; }
  Task<> StartTls() override;
  [[nodiscard]] const Channel& channel() const override { return channel_; }
  [[nodiscard]] Address local_address() const override;
  [[nodiscard]] monitor::Client& client() const override { return client_; }
  [[nodiscard]] const Resources& resources() const override { return resources_; }

  // Sends what is left, and gives the peer time to read it.
  Task<> Finish();
  // Lets the calls that have arrived finish, and takes no more.
  void Drain();
  void Abort(monitor::Closing closing, std::string_view reason);
  // Only the first counts, as the rest follow from it.
  void NoteClosing(monitor::Closing closing, std::string_view reason);

 private:
  Task<bool> Handshake();
  Task<bool> ReadMore(bool between_requests);
  bool ReadWithoutWaiting();
  void MakeRoom();
  void ShrinkToInput();
  void Resize(size_t capacity);
  Task<> Write(std::string_view first, std::string_view second);
  Task<> WriteInClear(std::string_view first, std::string_view second);
  Task<> WriteEncrypted(std::string_view first, std::string_view second);
  Task<> WriteSpooledFile();
  void WidenIfPipelined();

  Socket socket_;
  const Resources& resources_;
  monitor::Client& client_;
  const std::optional<TlsSetup>& tls_setup_;
  std::optional<TlsSession> tls_;
  Channel channel_;
  Spool output_;
  Lease buffer_lease_;
  Lease pipelined_lease_;
  std::unique_ptr<char[]> buffer_;  // NOLINT(modernize-avoid-c-arrays): its bytes stay uninitialised.
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  bool awaiting_request_ = false;
  bool is_shaking_hands_ = false;
  bool draining_ = false;
  bool has_noted_closing_ = false;
  size_t bytes_to_drain_ = 0;
  size_t bytes_sent_since_read_ = 0;
  std::optional<std::chrono::steady_clock::time_point> probe_at_;
};

}  // namespace cellar::net
