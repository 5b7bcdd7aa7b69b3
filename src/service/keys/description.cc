#include "service/keys/description.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "crdt/object.h"
#include "description.pb.h"

namespace cellar {
namespace {

void Store(const std::string& name, const std::string& value, stored::Pair& out) {
  out.set_name(name);
  out.set_value(value);
}

}  // namespace

uint64_t Description::WriteIdOf(const crdt::Item& sibling) {
  const std::string_view bytes = DescriptionOf(sibling);
  return bytes.size() < sizeof(uint64_t) ? 0 : ReadBigEndian<uint64_t>(bytes);
}

Description Description::Of(const crdt::Item& sibling) {
  const std::string_view bytes = DescriptionOf(sibling);
  const std::string_view message = bytes.substr(std::min(bytes.size(), sizeof(uint64_t)));
  stored::Description in;
  if (!in.ParseFromArray(message.data(), static_cast<int>(message.size()))) {
    throw Error(Code::kCorruption, "the stored metadata of an object is damaged");
  }
  Metadata metadata{in.content_type(), in.charset(), in.content_encoding()};
  for (const stored::Link& link : in.links()) metadata.links.push_back({link.bucket(), link.key(), link.tag()});
  for (const stored::Pair& pair : in.user()) metadata.user.emplace_back(pair.name(), pair.value());
  for (const stored::Pair& pair : in.terms()) metadata.terms.push_back({pair.name(), pair.value()});
  return {std::move(metadata), WriteIdOf(sibling)};
}

std::string Description::Encode() const {
  stored::Description out;
  out.set_content_type(metadata.content_type);
  out.set_charset(metadata.charset);
  out.set_content_encoding(metadata.content_encoding);
  for (const Link& link : metadata.links) {
    stored::Link& added = *out.add_links();
    added.set_bucket(link.bucket);
    added.set_key(link.key);
    added.set_tag(link.tag);
  }
  for (const auto& [name, value] : metadata.user) Store(name, value, *out.add_user());
  for (const auto& [index, term] : metadata.terms) Store(index, term, *out.add_terms());
  return BigEndian(write_id) + out.SerializeAsString();
}

}  // namespace cellar
