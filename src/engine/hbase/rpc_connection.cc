#include "engine/hbase/rpc_connection.h"

#include <google/protobuf/io/coded_stream.h>
#include <spdlog/spdlog.h>

#include <array>

#include "base/bytes.h"
#include "hbase_rpc.pb.h"

//   connection := "HBas" version:u8 authentication:u8 length:u32 ConnectionHeader request*
//   request    := length:u32 varint RequestHeader  varint parameter [cells]
//   reply      := length:u32 varint ResponseHeader [varint result [cells]]
namespace cellar::hbase {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;
using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

constexpr std::string_view kPreamble("HBas\x00\x50", 6);
constexpr std::array kServiceNames = {"ClientService", "MasterService", "ClientMetaService", "AdminService"};
constexpr uint32_t kMetaPriority = 200;
// Ids are Java ints, and a negative one answers the connection rather than a call.
constexpr uint64_t kIdMask = 0x7fffffff;

constexpr size_t kReadBytes = 64 * kKiB;
// Less than any text, such as an HTTP reply, would seem to be.
constexpr size_t kFrameBytesMax = 512 * kMiB;
constexpr Clock::duration kConnectTimeout = 5s;
// Leaves time for another attempt when a server has silently gone.
constexpr Clock::duration kCallTimeout = 20s;
constexpr Clock::duration kExpiryInterval = 100ms;

// NOLINTBEGIN(modernize-avoid-c-arrays): its bytes stay untouched until they arrive.
using Frame = std::shared_ptr<char[]>;
Frame NewFrame(size_t size) { return std::make_unique_for_overwrite<char[]>(size); }
// NOLINTEND(modernize-avoid-c-arrays)

void AppendDelimited(std::string& out, const Message& message) {
  std::array<uint8_t, 5> varint{};
  uint8_t* const end = CodedOutputStream::WriteVarint32ToArray(message.ByteSizeLong(), varint.data());
  out.append(varint.data(), end);
  const size_t start = out.size();
  out.resize(start + message.GetCachedSize());
  message.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(out.data() + start));
}

bool TryTakeDelimited(std::string_view& in, Message& message) {
  CodedInputStream stream(reinterpret_cast<const uint8_t*>(in.data()), static_cast<int>(in.size()));
  int size = 0;
  const bool has_size = stream.ReadVarintSizeAsInt(&size);
  in.remove_prefix(stream.CurrentPosition());
  if (!has_size || std::cmp_greater(size, in.size()) || !message.ParseFromArray(in.data(), size)) return false;
  in.remove_prefix(size);
  return true;
}

void TakeDelimited(std::string_view& in, Message& message) {
  if (!TryTakeDelimited(in, message)) ThrowMalformedReply("a reply");
}

std::string Handshake(Service service) {
  pb::ConnectionHeader header;
  const char* const user = std::getenv("HADOOP_USER_NAME");
  header.mutable_user()->set_name(user ? user : "cellar");
  header.set_service(kServiceNames.at(static_cast<size_t>(service)));
  // Tags show a cell's lifetime, which has to be carried over when the gateway rewrites it.
  header.set_codec("org.apache.hadoop.hbase.codec.KeyValueCodecWithTags");
  pb::ConnectionHeader::Version& version = *header.mutable_version();
  for (std::string* text : {version.mutable_text(), version.mutable_url(), version.mutable_revision(),
                            version.mutable_user(), version.mutable_date(), version.mutable_checksum()}) {
    *text = "cellar";
  }
  version.set_major_number(2);
  version.set_minor_number(6);
  return std::string(kPreamble) + BigEndian<uint32_t>(header.ByteSizeLong()) + header.SerializeAsString();
}

}  // namespace

std::shared_ptr<RpcConnection> RpcConnection::Open(net::ClientLoop& loop, net::Address address, Service service) {
  auto connection = std::make_shared<RpcConnection>(loop, std::move(address));
  connection->unsent_ = Handshake(service);
  connection->Run();
  return connection;
}

Task<Cells> RpcConnection::Call(const Request& request, Message& response) {
  const Deadline now = Clock::now();
  if (now >= request.deadline) throw Setback(Setback::Kind::kBusy, "the call waited too long for its turn");
  Pending call{now, std::min(request.deadline, now + kCallTimeout), &response, request.reply_bytes_max};
  pb::RequestHeader header;
  header.set_call_id(next_number_ & kIdMask);
  header.set_method(request.method.data(), request.method.size());
  header.set_has_parameter(true);
  header.set_timeout_ms(std::chrono::ceil<std::chrono::milliseconds>(call.deadline - now).count());
  if (request.is_for_meta) header.set_priority(kMetaPriority);
  if (!request.cells.empty()) header.mutable_cells()->set_bytes(request.cells.size());

  const size_t start = unsent_.size();
  AppendBigEndian(unsent_, uint32_t{0});
  AppendDelimited(unsent_, header);
  AppendDelimited(unsent_, request.message);
  unsent_ += request.cells;
  unsent_.replace(start, sizeof(uint32_t), BigEndian<uint32_t>(unsent_.size() - start - sizeof(uint32_t)));

  pending_.emplace_hint(pending_.end(), next_number_++, &call);
  call.done.Add();
  ExpireSoon();
  if (connected_ && !sending_) Send();
  co_await call.done;
  if (call.failure) std::rethrow_exception(call.failure);
  co_return std::move(call.cells);
}

Detached RpcConnection::Run() {
  const std::shared_ptr<RpcConnection> self = shared_from_this();
  try {
    co_await stream_->Connect(address_);
    connected_ = true;
    Send();
    co_await Receive();
  } catch (const std::exception& failure) {
    Close(failure.what());
  }
}

Detached RpcConnection::Send() {
  const std::shared_ptr<RpcConnection> self = shared_from_this();
  sending_ = true;
  try {
    while (!unsent_.empty() && !closed_) {
      const std::string bytes = std::exchange(unsent_, {});
      first_unsent_ = next_number_;
      co_await stream_->Write(bytes);
    }
    sending_ = false;
  } catch (const Error& failure) {
    // A server that refuses the connection says why before it closes, and Receive() will find that.
    loop_.At(Clock::now() + kExpiryInterval, [self, failure] { self->Close(failure.what()); });
  }
}

Task<> RpcConnection::Receive() {
  std::vector<char> buffer(kReadBytes);
  std::string_view unread;
  while (!closed_) {
    while (unread.size() < sizeof(uint32_t)) {
      std::memmove(buffer.data(), unread.empty() ? buffer.data() : unread.data(), unread.size());
      const size_t added = co_await stream_->Read(std::span(buffer).subspan(unread.size()));
      unread = {buffer.data(), unread.size() + added};
    }
    const size_t size = ReadBigEndian<uint32_t>(unread);
    if (size > kFrameBytesMax) ThrowMalformedReply("a reply");
    unread.remove_prefix(sizeof(uint32_t));
    const Frame first = NewFrame(std::min(size, kReadBytes));
    const std::span<char> start(first.get(), std::min(size, kReadBytes));
    const size_t copied = unread.copy(start.data(), start.size());
    unread.remove_prefix(copied);
    if (copied < start.size()) co_await Fill(start.subspan(copied));
    // A length counts only once the frame has begun as the reply to a call that allows it.
    const bool is_wanted = size == start.size() || AdmitLarge({start.data(), start.size()}, size);
    const Frame frame = is_wanted && size > start.size() ? NewFrame(size) : first;
    if (frame != first) std::ranges::copy(start, frame.get());
    for (size_t left = size - start.size(); left != 0;) {
      const std::span<char> next =
          is_wanted ? std::span(frame.get(), size).last(left) : start.first(std::min(left, start.size()));
      co_await Fill(next);
      left -= next.size();
    }
    last_heard_ = Clock::now();
    if (is_wanted) Deliver(frame, {frame.get(), size});
  }
}

Task<> RpcConnection::Fill(std::span<char> missing) {
  while (!missing.empty()) {
    const size_t added = co_await stream_->Read(missing);
    missing = missing.subspan(added);
  }
}

std::map<uint64_t, RpcConnection::Pending*>::iterator RpcConnection::FindCall(uint32_t id) {
  return pending_.find(next_number_ - ((next_number_ - id) & kIdMask));
}

bool RpcConnection::AdmitLarge(std::string_view start, size_t size) {
  pb::ResponseHeader header;
  // Only an exception makes a header so long.
  if (!TryTakeDelimited(start, header)) return true;
  const auto found = FindCall(header.call_id());
  if (found == pending_.end()) return false;
  Pending& call = *found->second;
  if (size <= call.reply_bytes_max) return true;
  call.failure = std::make_exception_ptr(OversizedReply(size, call.reply_bytes_max));
  pending_.erase(found);
  call.done.Finish();
  return false;
}

void RpcConnection::Deliver(const std::shared_ptr<const void>& owner, std::string_view frame) {
  pb::ResponseHeader header;
  TakeDelimited(frame, header);
  const std::exception_ptr failure =
      header.has_exception() ? FailureOf(header.exception().name(), header.exception().value()) : nullptr;
  if (header.call_id() > kIdMask) return Close("the connection was refused", failure);
  const auto found = FindCall(header.call_id());
  if (found == pending_.end()) return;
  Pending& call = *found->second;
  call.failure = failure;
  if (!failure) {
    TakeDelimited(frame, *call.response);
    call.cells = {owner, frame};
  }
  pending_.erase(found);
  call.done.Finish();
}

void RpcConnection::ExpireSoon() {
  if (std::exchange(expiring_, true)) return;
  loop_.At(Clock::now() + kExpiryInterval, [self = shared_from_this()] { self->Expire(); });
}

void RpcConnection::Expire() {
  expiring_ = false;
  const Deadline now = Clock::now();
  const auto is_late = [now](const auto& entry) { return entry.second->deadline <= now; };
  if (!connected_ && (now > opened_ + kConnectTimeout || std::ranges::any_of(pending_, is_late))) {
    return Close("timed out connecting");
  }
  std::vector<Pending*> late;
  for (const auto& entry : pending_) {
    if (!is_late(entry)) continue;
    if (now - std::max(entry.second->sent, last_heard_) >= kCallTimeout) return Close("it has stopped answering");
    late.push_back(entry.second);
  }
  std::erase_if(pending_, is_late);
  if (!pending_.empty()) ExpireSoon();
  for (Pending* call : late) {
    call->failure = std::make_exception_ptr(
        Setback(Setback::Kind::kInterrupted, fmt::format("{} did not answer in time", address_.text())));
    call->done.Finish();
  }
}

void RpcConnection::Close(std::string_view reason, const std::exception_ptr& refusal) {
  if (std::exchange(closed_, true)) return;
  stream_->Close();
  const std::string text = fmt::format("{}: {}", address_.text(), reason);
  if (connected_ && !pending_.empty() && !refusal) spdlog::warn("lost the connection to HBase at {}", text);
  for (const auto& [number, call] : std::exchange(pending_, {})) {
    const Setback::Kind kind = number < first_unsent_ ? Setback::Kind::kInterrupted : Setback::Kind::kMisplaced;
    call->failure = refusal ? refusal : std::make_exception_ptr(Setback(kind, text));
    call->done.Finish();
  }
}

Task<Cells> Connections::Call(const net::Address& address, Service service, const Request& request, Message& response) {
  auto found = open_.find(std::tie(address.host, address.port, service));
  if (found == open_.end() || found->second->is_closed()) {
    std::erase_if(open_, [](const auto& entry) { return entry.second->is_closed(); });
    found = open_.emplace(std::tie(address.host, address.port, service), RpcConnection::Open(loop_, address, service))
                .first;
  }
  return found->second->Call(request, response);
}

}  // namespace cellar::hbase
