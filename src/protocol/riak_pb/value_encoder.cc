#include "protocol/riak_pb/value_encoder.h"

#include "base/error.h"
#include "protocol/riak_pb/operations.h"

namespace cellar::riak_pb {

void ValueEncoder::Counter(crdt::Total total) {
  if (!crdt::FitsInt64(total)) {
    throw Error(Code::kRefused, "a counter is {}, beyond the 64 bits that protobuf has for it; read it over HTTP",
                total);
  }
  reply_.Signed(open_.empty() ? fields_.counter : pb::MapEntry::kCounterValueFieldNumber, static_cast<int64_t>(total));
}

void ValueEncoder::Register(std::string_view value) { reply_.Bytes(pb::MapEntry::kRegisterValueFieldNumber, value); }

void ValueEncoder::Flag(bool enabled) { reply_.Unsigned(pb::MapEntry::kFlagValueFieldNumber, enabled ? 1 : 0); }

void ValueEncoder::Estimate(uint64_t members) { reply_.Unsigned(fields_.hll, members); }

void ValueEncoder::Member(std::string_view member) {
  const int top_field = kind_ == crdt::Kind::kGrowOnlySet ? fields_.gset : fields_.set;
  reply_.Bytes(open_.empty() ? top_field : pb::MapEntry::kSetValueFieldNumber, member);
}

void ValueEncoder::BeginField(std::string_view name, crdt::Kind kind) {
  open_.push_back(reply_.Open(open_.empty() ? fields_.map : pb::MapEntry::kMapValueFieldNumber));
  const Reply::Nested field = reply_.Open(pb::MapEntry::kFieldFieldNumber);
  reply_.Bytes(pb::MapField::kNameFieldNumber, name);
  reply_.Unsigned(pb::MapField::kTypeFieldNumber, FieldTypeOf(kind));
  reply_.Close(field);
}

void ValueEncoder::EndField(crdt::Kind /*kind*/) {
  reply_.Close(open_.back());
  open_.pop_back();
}

// A frame starts with its length, so nothing can be sent yet.
Task<bool> ValueEncoder::Drain() {
  on_pause_();
  co_return true;
}

}  // namespace cellar::riak_pb
