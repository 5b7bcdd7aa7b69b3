#include "service/keys/description.h"

#include "base/error.h"
#include "description.pb.h"

namespace cellar {
namespace {

void Store(const std::string& name, const std::string& value, stored::Pair& out) {
  out.set_name(name);
  out.set_value(value);
}

}  // namespace

Description Description::Decode(std::string_view bytes) {
  stored::Description in;
  if (!in.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw Error(Code::kCorruption, "the stored metadata of an object is damaged");
  }
  Metadata metadata{in.content_type(), in.charset(), in.content_encoding()};
  for (const stored::Link& link : in.links()) metadata.links.push_back({link.bucket(), link.key(), link.tag()});
  for (const stored::Pair& pair : in.user()) metadata.user.emplace_back(pair.name(), pair.value());
  for (const stored::Pair& pair : in.terms()) metadata.terms.push_back({pair.name(), pair.value()});
  return {std::move(metadata), in.write_id()};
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
  out.set_write_id(write_id);
  return out.SerializeAsString();
}

}  // namespace cellar
