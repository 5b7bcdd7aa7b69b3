#include "protocol/riak_pb/request.h"

#include <google/protobuf/message_lite.h>

#include "base/error.h"

namespace cellar::riak_pb {

Task<> Request::Decode(Layout layout, google::protobuf::MessageLite& message) {
  // Services may give up the lease while they wait, which must not leave much memory unaccounted for.
  constexpr size_t kOtherBytesMax = 128 * kKiB;
  if (layout != Layout::kPutReq && layout != Layout::kUpdateReq && size() > kOtherBytesMax) {
    throw Error(Code::kTooLarge, "the message is over the limit of {} bytes for one that stores no value",
                kOtherBytesMax);
  }
  bytes_ = std::max(bytes_, size());
  co_await resources_.Admit(lease_, bytes_, items_);
  std::string_view payload = spooled_.empty() ? borrowed_ : spooled_.memory();
  // The file stays, in case the call starts over.
  std::string loaded(spooled_.file_bytes(), '\0');
  if (!loaded.empty()) {
    co_await spooled_.ReadFile(0, loaded);
    payload = loaded.append(spooled_.memory());
  }
  const auto decode = [&] {
    Require(size(), CountItems(payload, layout));
    if (!message.ParsePartialFromArray(payload.data(), static_cast<int>(payload.size()))) {
      throw Error(Code::kInvalidArgument, "the message is not valid protobuf");
    }
    if (!message.IsInitialized()) throw Error(Code::kInvalidArgument, "the message lacks a required field");
  };
  co_await Run(decode);
}

void Request::Require(size_t bytes, size_t items) {
  bytes_ = std::max(bytes_, bytes);
  items_ = std::max(items_, items);
  resources_.CheckLimits(bytes_, items_);
  if (!resources_.TryAdmit(lease_, bytes_, items_)) throw MustWait();
}

}  // namespace cellar::riak_pb
