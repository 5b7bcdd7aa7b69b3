#include "service/keys/buckets.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <chrono>
#include <map>

#include "base/bytes.h"
#include "base/error.h"
#include "base/ordered_bytes.h"
#include "crdt/codec.h"
#include "crdt/update.h"
#include "service/keys/stored_props.h"

// The properties chosen for a type or bucket are a register that holds JSON, so they reach other sites as keys do. It
// is a key of the type with no name, in the first shard. This is stored: never change it.
//
//   row := 00 part("") ('t' type | 'b' part(type) bucket)
//
// A reset is stored too. A built-in type has a row only once it is changed.
namespace cellar {
namespace {

namespace json = boost::json;
using Clock = std::chrono::steady_clock;

constexpr std::array kBuiltInKinds = {crdt::Kind::kCounter, crdt::Kind::kSet, crdt::Kind::kMap, crdt::Kind::kRegister,
                                      crdt::Kind::kFlag};

std::string TypeRow(std::string_view type) { return fmt::format("{}t{}", TypePrefix(0, {}), type); }

std::string BucketRow(const BucketName& bucket) {
  std::string row = TypePrefix(0, {}) + 'b';
  AppendPart(row, bucket.type);
  return row + bucket.name;
}

std::optional<JsonProps> ChosenIn(const crdt::Entry& root) {
  return root.present() ? std::optional(json::parse(root.Latest().bytes).as_object()) : std::nullopt;
}

const std::map<std::string, JsonProps, std::less<>>& BuiltInTypes() {
  static const auto kTypes = [] {
    std::map<std::string, JsonProps, std::less<>> types;
    types.try_emplace(std::string(kDefaultBucketType));
    for (const crdt::Kind kind : kBuiltInKinds) types[fmt::format("{}s", NameOf(kind))]["datatype"] = NameOf(kind);
    return types;
  }();
  return kTypes;
}

JsonProps ChosenForType(std::string_view type, std::optional<JsonProps> stored) {
  if (stored) return std::move(*stored);
  if (const auto found = BuiltInTypes().find(type); found != BuiltInTypes().end()) return found->second;
  throw Error(Code::kNamespaceNotFound, "there is no bucket type {}; `cellar bucket-type create` makes one",
              Quoted(type));
}

void ValidateTypeName(std::string_view type) { Validate(BucketName{std::string(type), "any"}); }

void ValidateNewTypeName(std::string_view type) {
  ValidateTypeName(type);
  if (!std::ranges::all_of(type, absl::ascii_isgraph)) {
    throw Error(Code::kInvalidArgument, "the name {} must be printable ASCII, without spaces", Quoted(type));
  }
}

// A bucket can name only its type's datatype, but it may have done so at a site where the type has another.
void OverlayBucket(JsonProps& of_type, JsonProps chosen) {
  chosen.erase("datatype");
  Overlay(of_type, chosen);
}

// Unique in the process, so that no two instances share cached properties.
uint64_t NextGeneration() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

// One thread's recent lookups.
class PropsCache {
 public:
  // Once an entry is due, one caller is sent to the store while the others carry on with it.
  const BucketProps* Find(uint64_t generation, const BucketName& bucket) {
    const auto found = entries_.find(bucket);
    if (found == entries_.end() || found->second.generation != generation) return nullptr;
    Entry& entry = found->second;
    const Clock::duration age = Clock::now() - entry.read_at;
    const bool is_good = age < kDue || (age < kAgeMax && std::exchange(entry.is_being_read, true));
    return is_good ? &entry.props : nullptr;
  }

  void Add(uint64_t generation, Clock::time_point read_at, const BucketName& bucket, const BucketProps& props) {
    if (bytes_ > kBytesMax) *this = {};
    const bool is_new = entries_.insert_or_assign(bucket, Entry{generation, read_at, props}).second;
    if (is_new) bytes_ += kEntryBytes + bucket.type.size() + bucket.name.size();
  }

 private:
  static constexpr std::chrono::seconds kDue{1};
  static constexpr std::chrono::seconds kAgeMax{2};
  static constexpr size_t kBytesMax = 512 * kKiB;
  static constexpr size_t kEntryBytes = 160;

  struct Entry {
    uint64_t generation;
    Clock::time_point read_at;
    BucketProps props;
    bool is_being_read = false;
  };

  std::map<BucketName, Entry> entries_;
  size_t bytes_ = 0;
};

thread_local PropsCache cache;

class TypeSink final : public RowSink {
 public:
  void BeginRow(std::string_view key) override { type_ = key.substr(TypeRow({}).size()); }
  void AddCell(const CellView& cell) override {
    if (const auto chosen = ChosenIn(crdt::DecodeHead(cell.value).root())) types[type_] = *chosen;
  }
  void EndRow(bool /*more*/) override {}

  std::map<std::string, JsonProps, std::less<>> types = BuiltInTypes();

 private:
  std::string type_;
};

}  // namespace

Buckets::Buckets(KeyStore& store) : store_(store), generation_(NextGeneration()) {}

bool Buckets::HoldsProps(std::string_view row) { return row.starts_with(TypePrefix(0, {})); }

void ValidateStoredProps(std::string_view row, std::string_view value) {
  json::error_code failure;
  json::value chosen = json::parse(value, failure);
  if (!chosen.is_object()) throw Error(Code::kInvalidArgument, "the properties are not a JSON object");
  ValidateChosenProps(chosen.get_object());
  if (!row.starts_with(TypeRow({}))) return;
  const std::string_view type = row.substr(TypeRow({}).size());
  ValidateNewTypeName(type);
  const auto built_in = BuiltInTypes().find(type);
  if (built_in != BuiltInTypes().end() && JsonProps(built_in->second)["datatype"] != chosen.get_object()["datatype"]) {
    throw Error(Code::kInvalidArgument, "the datatype of a built-in bucket type cannot change");
  }
}

std::string Buckets::TypeRowOf(std::string_view row) { return TypeRow(KeyOfRow(row).bucket.type); }

void Buckets::RequireSameDatatype(std::string_view row, const crdt::Entry& ours, const crdt::Entry& theirs) {
  if (!row.starts_with(TypeRow({})) || !ours.present() || !theirs.present()) return;
  if ((*ChosenIn(ours))["datatype"] != (*ChosenIn(theirs))["datatype"]) throw Clash(row.substr(TypeRow({}).size()));
}

void Buckets::NoteChange() { generation_ = NextGeneration(); }

Task<Buckets::Chosen> Buckets::Load(const std::string& row) {
  Selection head;
  head.columns = KeyStore::HeadColumn();
  const KeyRow key = co_await store_.Read(row, std::move(head));
  co_return ChosenIn(key.state.root());
}

Task<> Buckets::Rewrite(const std::string& row, const std::function<JsonProps(Chosen)>& edit) {
  const auto decide = [&](crdt::State& state, const crdt::Site& site) {
    const crdt::Operation assignment{.kind = crdt::Kind::kRegister,
                                     .value = json::serialize(edit(ChosenIn(state.root())))};
    return KeyStore::Decision{crdt::Update(assignment, {}).Apply(state, site)};
  };
  co_await store_.Change(row, KeyStore::HeadColumn(), decide);
  NoteChange();
}

Task<BucketProps> Buckets::Find(const BucketName& bucket) {
  if (const BucketProps* cached = cache.Find(generation_, bucket)) co_return *cached;
  const BucketProps props = co_await FindInStore(bucket);
  co_return props;
}

Task<BucketProps> Buckets::FindInStore(const BucketName& bucket) {
  // Taken first, so that a change during the read outdates the result.
  const uint64_t generation = generation_;
  const Clock::time_point read_at = Clock::now();
  const JsonProps all = co_await Describe(bucket);
  const BucketProps props = BucketProps::Of(all);
  cache.Add(generation, read_at, bucket, props);
  co_return props;
}

Task<JsonProps> Buckets::Describe(const BucketName& bucket) {
  Validate(bucket);
  JsonProps all = co_await DescribeType(bucket.type);
  const std::string row = BucketRow(bucket);
  const Chosen chosen = co_await Load(row);
  if (chosen) OverlayBucket(all, *chosen);
  all["name"] = bucket.name;
  co_return all;
}

Task<JsonProps> Buckets::DescribeType(std::string_view type) {
  ValidateTypeName(type);
  const std::string row = TypeRow(type);
  Chosen stored;
  if (type != kDefaultBucketType) stored = co_await Load(row);
  co_return PropsOfType(type, ChosenForType(type, std::move(stored)));
}

Task<JsonProps> Buckets::DescribeTypes() {
  Scan scan;
  scan.range = KeyRange::OfPrefix(TypeRow(""));
  scan.selection.columns = KeyStore::HeadColumn();
  const std::unique_ptr<Scanner> scanner = co_await store_.engine().OpenScanner(store_.table(), std::move(scan));
  TypeSink sink;
  co_await scanner->Fetch(kUnlimited, sink);
  JsonProps types;
  for (const auto& [type, chosen] : sink.types) types[type] = PropsOfType(type, chosen);
  co_return types;
}

Task<> Buckets::Change(const BucketName& bucket, const JsonProps& changes) {
  Validate(bucket);
  const JsonProps of_type = co_await DescribeType(bucket.type);
  const std::function<JsonProps(Chosen)> edit = [&](Chosen stored) {
    JsonProps chosen = std::move(stored).value_or(JsonProps());
    JsonProps all = of_type;
    OverlayBucket(all, chosen);
    Overlay(chosen, CheckedChanges(all, changes));
    return chosen;
  };
  const std::string row = BucketRow(bucket);
  co_await Rewrite(row, edit);
}

Task<> Buckets::ChangeType(std::string_view type, const JsonProps& changes) {
  ValidateTypeName(type);
  if (type == kDefaultBucketType) {
    throw Error(Code::kInvalidArgument, "the default bucket type cannot be changed; set a bucket's properties");
  }
  const std::function<JsonProps(Chosen)> edit = [&](Chosen stored) {
    JsonProps chosen = ChosenForType(type, std::move(stored));
    Overlay(chosen, CheckedChanges(PropsOfType(type, chosen), changes));
    return chosen;
  };
  const std::string row = TypeRow(type);
  co_await Rewrite(row, edit);
}

Task<> Buckets::Reset(const BucketName& bucket) {
  co_await Find(bucket);
  const std::function<JsonProps(Chosen)> edit = [](const Chosen& /*stored*/) { return JsonProps(); };
  const std::string row = BucketRow(bucket);
  co_await Rewrite(row, edit);
}

Task<> Buckets::CreateType(std::string_view type, const JsonProps& chosen) {
  ValidateNewTypeName(type);
  const std::function<JsonProps(Chosen)> edit = [&](const Chosen& stored) {
    if (stored || BuiltInTypes().contains(type)) {
      throw Error(Code::kNamespaceExists, "bucket type {} already exists", Quoted(type));
    }
    return CheckedChoices(type, chosen);
  };
  const std::string row = TypeRow(type);
  co_await Rewrite(row, edit);
}

}  // namespace cellar
