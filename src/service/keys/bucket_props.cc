#include "service/keys/bucket_props.h"

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <charconv>
#include <limits>

#include "base/bytes.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/json_values.h"
#include "base/scalars.h"
#include "crdt/sketch.h"
#include "model/limits.h"
#include "service/keys/key_name.h"
#include "service/keys/stored_props.h"

namespace cellar {
namespace {

namespace json = boost::json;

constexpr size_t kPropsBytesMax = 16 * kKiB;

bool IsQuorumWord(std::string_view text) {
  return text == "one" || text == "quorum" || text == "all" || text == "default";
}

// The readers below return a property's value as it is stored.

template <int64_t Least, int64_t Most = std::numeric_limits<int32_t>::max()>
json::value Number(std::string_view name, const json::value& value) {
  if (value.is_int64() && value.get_int64() >= Least && value.get_int64() <= Most) return value;
  throw Error(Code::kInvalidArgument, "property {} must be a whole number from {} to {}", name, Least, Most);
}

json::value Flag(std::string_view name, const json::value& value) {
  return ParseFlag(fmt::format("property {}", name), JsonText(name, value));
}

json::value Quorum(std::string_view name, const json::value& value) {
  if (!value.is_string()) return Number<0>(name, value);
  if (IsQuorumWord(value.get_string())) return value;
  throw Error(Code::kInvalidArgument, "property {} must be a number, \"one\", \"quorum\" or \"all\"", name);
}

json::value Text(std::string_view name, const json::value& value) {
  if (value.is_string() && value.get_string().size() <= kNameBytesMax) return value;
  throw Error(Code::kInvalidArgument, "property {} must be a string of at most {} bytes", name, kNameBytesMax);
}

json::value SyncOnWrite(std::string_view name, const json::value& value) {
  if (value == "backend" || value == "one" || value == "all") return value;
  throw Error(Code::kInvalidArgument, "property {} must be \"backend\", \"one\" or \"all\"", name);
}

json::value Datatype(std::string_view name, const json::value& value) {
  if (value.is_string() && crdt::KindNamed(value.get_string())) return value;
  throw Error(Code::kInvalidArgument, "property {} must be counter, set, map, register, flag, gset or hll", name);
}

struct Property {
  std::string_view name;
  json::value (*read)(std::string_view name, const json::value& value);
  // As JSON. Without one it is shown only once set.
  std::string_view initial{};
};

constexpr auto kProperties = std::to_array<Property>({
    {"n_val", Number<1>, "3"},
    {"allow_mult", Flag, "true"},
    {"last_write_wins", Flag, "false"},
    {"write_once", Flag},
    {"datatype", Datatype},
    {"hll_precision", Number<crdt::kPrecisionMin, crdt::kPrecisionMax>},
    // The rest tune Riak's replicas and clocks, and have no effect.
    {"r", Quorum, R"("quorum")"},
    {"w", Quorum, R"("quorum")"},
    {"dw", Quorum, R"("quorum")"},
    {"rw", Quorum, R"("quorum")"},
    {"pr", Quorum, "0"},
    {"pw", Quorum, "0"},
    {"node_confirms", Quorum, "0"},
    {"basic_quorum", Flag, "false"},
    {"notfound_ok", Flag, "true"},
    {"sync_on_write", SyncOnWrite, R"("backend")"},
    {"backend", Text},
    {"dvv_enabled", Flag, "true"},
    {"big_vclock", Number<0>, "50"},
    {"small_vclock", Number<0>, "50"},
    {"old_vclock", Number<0>, "86400"},
    {"young_vclock", Number<0>, "20"},
});

// A property that would promise what Cellar does not do. It takes only the value that asks for nothing.
struct FixedProperty {
  std::string_view name;
  std::string_view value;
  std::string_view reason;
  bool is_shown = false;
};

constexpr std::string_view kNoErlang = "Cellar runs no Erlang or JavaScript";
constexpr auto kFixedProperties = std::to_array<FixedProperty>({
    {"precommit", "[]", kNoErlang, true},
    {"postcommit", "[]", kNoErlang, true},
    {"chash_keyfun", R"({"mod":"riak_core_util","fun":"chash_std_keyfun"})", kNoErlang, true},
    {"linkfun", R"({"mod":"riak_kv_wm_link_walker","fun":"mapreduce_linkfun"})", kNoErlang, true},
    {"search", "false", "Search is not supported"},
    {"search_index", R"("_dont_index_")", "Search is not supported"},
    {"consistent", "false", "every key is already consistent; use conditional writes"},
    {"repl", "true", "replication cannot be chosen by bucket"},
});

// Passed over, so that what was read can be written back.
bool IsOnlyShown(std::string_view name) { return name == "name" || name == "active" || name == "claimant"; }

void CheckFixed(std::string_view name, const json::value& value) {
  const auto* const fixed = std::ranges::find(kFixedProperties, name, &FixedProperty::name);
  if (fixed == kFixedProperties.end()) throw Error(Code::kInvalidArgument, "there is no property {}", Quoted(name));
  if (value != json::parse(fixed->value)) {
    throw Error(Code::kUnsupported, "property {} can only be {}: {}", name, fixed->value, fixed->reason);
  }
}

JsonProps ReadEach(const JsonProps& given) {
  JsonProps read;
  for (const json::key_value_pair& member : given) {
    const std::string_view name = member.key();
    if (const auto* const known = std::ranges::find(kProperties, name, &Property::name); known != kProperties.end()) {
      read[name] = known->read(name, member.value());
    } else if (!IsOnlyShown(name)) {
      CheckFixed(name, member.value());
    }
  }
  return read;
}

bool IsOn(const JsonProps& props, std::string_view name) { return props.contains(name) && props.at(name) == true; }

void CheckTogether(const JsonProps& all) {
  const BucketProps props = BucketProps::Of(all);
  if (props.datatype && !props.allow_mult) throw Error(Code::kInvalidArgument, "data types need allow_mult to be true");
  if (IsOn(all, "last_write_wins") && IsOn(all, "dvv_enabled")) {
    throw Error(Code::kInvalidArgument, "if last_write_wins is true, dvv_enabled must be false");
  }
  if (all.contains("hll_precision") && props.datatype != crdt::Kind::kHyperLogLog) {
    throw Error(Code::kInvalidArgument, "property hll_precision needs the datatype hll");
  }
}

JsonProps InitialProps() {
  JsonProps props;
  for (const Property& property : kProperties) {
    if (!property.initial.empty()) props[property.name] = json::parse(property.initial);
  }
  for (const FixedProperty& property : kFixedProperties) {
    if (property.is_shown) props[property.name] = json::parse(property.value);
  }
  return props;
}

}  // namespace

BucketProps BucketProps::Of(const JsonProps& all) {
  BucketProps props{static_cast<uint32_t>(all.at("n_val").as_int64()), IsOn(all, "allow_mult")};
  props.keeps_siblings = props.allow_mult && !IsOn(all, "last_write_wins") && !IsOn(all, "write_once");
  if (const json::value* name = all.if_contains("datatype")) props.datatype = crdt::KindNamed(name->as_string());
  const json::value* precision = all.if_contains("hll_precision");
  props.hll_precision = precision ? static_cast<int>(precision->as_int64()) : crdt::kPrecisionDefault;
  return props;
}

void ValidateQuorum(std::string_view name, uint64_t count, const BucketProps& props) {
  if (count > props.n_val) {
    throw Error(Code::kInvalidArgument, "{} is {}, more than the bucket's n_val of {}", name, count, props.n_val);
  }
}

void ValidateQuorum(std::string_view name, std::string_view text, const BucketProps& props) {
  if (IsQuorumWord(text)) return;
  uint64_t count = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), count);
  if (failure != std::errc() || end != text.end()) {
    throw Error(Code::kInvalidArgument, "{} is {}; it must be a count, one, quorum, all or default", name,
                Quoted(text));
  }
  ValidateQuorum(name, count, props);
}

void Overlay(JsonProps& props, const JsonProps& changes) {
  for (const json::key_value_pair& change : changes) props[change.key()] = change.value();
}

JsonProps PropsOfType(std::string_view type, const JsonProps& chosen) {
  static const JsonProps kInitial = InitialProps();
  JsonProps props = kInitial;
  if (type == kDefaultBucketType) {
    Overlay(props, {{"allow_mult", false}, {"dvv_enabled", false}, {"write_once", false}});
  } else {
    Overlay(props, {{"active", true}, {"claimant", "cellar"}});
  }
  Overlay(props, chosen);
  if (BucketProps::Of(props).datatype == crdt::Kind::kHyperLogLog) {
    props.emplace("hll_precision", crdt::kPrecisionDefault);
  }
  return props;
}

JsonProps CheckedChanges(const JsonProps& all, const JsonProps& changes) {
  JsonProps read = ReadEach(changes);
  JsonProps changed = all;
  Overlay(changed, read);
  const BucketProps before = BucketProps::Of(all);
  const BucketProps after = BucketProps::Of(changed);
  if (after.datatype != before.datatype) {
    throw Error(Code::kInvalidArgument, "a datatype is chosen when its bucket type is created, and cannot change");
  }
  CheckTogether(changed);
  if (after.hll_precision > before.hll_precision) {
    throw Error(Code::kInvalidArgument, "hll_precision is {}, and can only be lowered", before.hll_precision);
  }
  return read;
}

JsonProps CheckedChoices(std::string_view type, const JsonProps& chosen) {
  JsonProps read = ReadEach(chosen);
  CheckTogether(PropsOfType(type, read));
  return read;
}

void ValidateChosenProps(const JsonProps& chosen) {
  for (const Property& property : kProperties) {
    const json::value* const value = chosen.if_contains(property.name);
    if (value && property.read(property.name, *value) != *value) {
      throw Error(Code::kInvalidArgument, "property {} is not in its stored form", property.name);
    }
  }
}

JsonProps ParseProps(std::string_view body) {
  if (body.size() > kPropsBytesMax) {
    throw Error(Code::kTooLarge, "the properties are {} bytes long; the limit is {}", body.size(), kPropsBytesMax);
  }
  json::error_code failure;
  const json::value root = json::parse(WithoutByteOrderMark(body), failure);
  const json::value* props = root.is_object() ? root.get_object().if_contains("props") : nullptr;
  if (!props || !props->is_object()) {
    throw Error(Code::kInvalidArgument, R"(properties must be JSON of the form {{"props":{{...}}}})");
  }
  return props->get_object();
}

}  // namespace cellar
