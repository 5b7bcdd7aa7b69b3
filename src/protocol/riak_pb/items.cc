#include "protocol/riak_pb/items.h"

#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "crdt/operation.h"
#include "riak.pb.h"

namespace cellar::riak_pb {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// The fields whose messages have lists, at any depth.
struct Nesting {
  Layout outer;
  int field;
  Layout inner;
};
constexpr auto kNestings = std::to_array<Nesting>({
    {Layout::kUpdateReq, pb::DtUpdateReq::kOpFieldNumber, Layout::kOp},
    {Layout::kOp, pb::DtOp::kSetOpFieldNumber, Layout::kFlat},
    {Layout::kOp, pb::DtOp::kGsetOpFieldNumber, Layout::kFlat},
    {Layout::kOp, pb::DtOp::kHllOpFieldNumber, Layout::kFlat},
    {Layout::kOp, pb::DtOp::kMapOpFieldNumber, Layout::kMapOp},
    {Layout::kMapOp, pb::MapOp::kUpdatesFieldNumber, Layout::kMapUpdate},
    {Layout::kMapUpdate, pb::MapUpdate::kSetOpFieldNumber, Layout::kFlat},
    {Layout::kMapUpdate, pb::MapUpdate::kMapOpFieldNumber, Layout::kMapOp},
    {Layout::kPutReq, pb::RpbPutReq::kContentFieldNumber, Layout::kFlat},
    {Layout::kSetPropsReq, pb::RpbSetBucketReq::kPropsFieldNumber, Layout::kFlat},
});
static_assert(int{pb::RpbSetBucketReq::kPropsFieldNumber} == int{pb::RpbSetBucketTypeReq::kPropsFieldNumber});

void Require(bool well_formed) {
  if (!well_formed) throw Error(Code::kInvalidArgument, "the message is not valid protobuf");
}

size_t Count(std::string_view message, Layout layout, size_t map_depth) {
  if (layout == Layout::kMapOp) crdt::ValidateMapDepth(++map_depth);
  CodedInputStream in(reinterpret_cast<const uint8_t*>(message.data()), static_cast<int>(message.size()));
  size_t items = 0;
  while (!in.ExpectAtEnd()) {
    const uint32_t tag = in.ReadTag();
    if (WireFormatLite::GetTagWireType(tag) != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      Require(WireFormatLite::SkipField(&in, tag));
      continue;
    }
    int size = 0;
    Require(in.ReadVarintSizeAsInt(&size) && in.Skip(size));
    ++items;
    const auto* nesting = std::ranges::find_if(kNestings, [&](const Nesting& each) {
      return each.outer == layout && each.field == WireFormatLite::GetTagFieldNumber(tag);
    });
    if (nesting != kNestings.end()) {
      items += Count(message.substr(in.CurrentPosition() - size, size), nesting->inner, map_depth);
    }
  }
  return items;
}

}  // namespace

size_t CountItems(std::string_view message, Layout layout) { return Count(message, layout, 0); }

}  // namespace cellar::riak_pb
