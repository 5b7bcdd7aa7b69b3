#include "service/keys/objects.h"

#include <absl/random/random.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "crdt/codec.h"
#include "crdt/object.h"
#include "crdt/update.h"
#include "model/limits.h"
#include "monitor/outcomes.h"
#include "service/keys/description.h"
#include "service/keys/object_reads.h"

namespace cellar {
namespace {

constexpr size_t kMetadataBytesMax = 64 * kKiB;
constexpr size_t kMetadataItemsMax = 1000;

void RequireObjectBucket(const KeyName& key, const BucketProps& props) {
  Validate(key);
  if (props.datatype) {
    throw Error(Code::kRefused, "bucket type {} holds the data type {}, not objects; use the data type API",
                Quoted(key.bucket.type), NameOf(*props.datatype));
  }
}

void NormalizeTerms(std::vector<IndexTerm>& terms) {
  for (IndexTerm& term : terms) term = IndexTerm::Normal(term.index, term.term);
  std::ranges::sort(terms, {}, [](const IndexTerm& term) { return std::tuple(term.index, term.SortKey()); });
  terms.erase(std::ranges::unique(terms).begin(), terms.end());
}

// Returns it encoded.
std::string Check(Description& description, size_t value_bytes) {
  Metadata& metadata = description.metadata;
  if (value_bytes > kValueBytesMax) {
    throw Error(Code::kTooLarge, "the value is {} bytes long; the limit is {}", value_bytes, kValueBytesMax);
  }
  if (metadata.links.size() + metadata.user.size() + metadata.terms.size() > kMetadataItemsMax) {
    throw Error(Code::kTooLarge, "the object is over the limit of {} links, user metadata and index terms",
                kMetadataItemsMax);
  }
  NormalizeTerms(metadata.terms);
  std::string encoded = description.Encode();
  if (encoded.size() > kMetadataBytesMax) {
    throw Error(Code::kTooLarge, "the object's metadata is {} bytes long; the limit is {}", encoded.size(),
                kMetadataBytesMax);
  }
  return encoded;
}

// One attempt at a put or a delete. Its decision may be made many times, or never if an earlier attempt has the token.
class Attempt {
 public:
  Attempt(const KeyName& key, const BucketProps& props, const Objects::Write& write)
      : row(RowOf(key)), key_(key), props_(props), write_(write) {
    if (write.vclock) context_ = crdt::DecodeContext(row, *write.vclock);
    if (!props.keeps_siblings) context_.reset();
  }

  KeyStore::Decision Put(crdt::State& state, const crdt::Site& site, std::string_view description,
                         std::string_view value) {
    RequireObject(state.root());
    std::optional<crdt::Clock> context = context_;
    if (props_.keeps_siblings && !context) context.emplace();
    return Decide(state, [&] { return PutObject(state, site, context, description, value); });
  }

  KeyStore::Decision Delete(crdt::State& state, const crdt::Site& site) {
    replaced_.clear();
    if (!HoldsValue(state.root())) return {.reply = Reply(Verdict::kNotFound)};
    if (!props_.datatype && !IsOldCounter(state.root())) {
      return Decide(state, [&] { return DeleteObject(state, site, context_); });
    }
    if (!write_.precondition.empty()) throw Error(Code::kRefused, "the delete of a data type cannot be conditional");
    if (site.has_peers) {
      return {.delta = RemoveAll(state, site, props_.datatype.value_or(crdt::Kind::kCounter)),
              .reply = Reply(Verdict::kDone)};
    }
    const bool is_unbounded = props_.datatype && (HasMembers(*props_.datatype) || props_.datatype == crdt::Kind::kMap);
    if (is_unbounded) return {.delta = Discard(state), .reply = Reply(Verdict::kDone)};
    return {.erases = true, .reply = Reply(Verdict::kDone)};
  }

  Task<> Commit(KeyStore& store, KeyStore::Decide decide) {
    const std::string reply =
        co_await store.Change(row, KeyStore::HeadColumn(), decide, Durability::kSync, write_.token);
    verdict = static_cast<Verdict>(reply.front());
    if (verdict != Verdict::kDone && !write_.precondition.empty()) monitor::failed_conditions.Add();
    decider_id = ReadBigEndian<uint64_t>(std::string_view(reply).substr(1));
  }

  [[nodiscard]] bool was_applied() const { return verdict == Verdict::kDone && decider_id == id; }

  Task<> WithdrawReplaced(IndexEntries& entries) const {
    if (!was_applied()) co_return;
    for (const crdt::Item& sibling : replaced_) {
      const Description description = Description::Of(sibling);
      co_await entries.Withdraw(key_, description.write_id, description.metadata.terms);
    }
  }

  const std::string row;
  const uint64_t id = RandomId();
  // These two are the first attempt's.
  Verdict verdict = Verdict::kDone;
  std::optional<uint64_t> decider_id;

 private:
  static uint64_t RandomId() {
    thread_local absl::BitGen random;
    return absl::Uniform<uint64_t>(random);
  }

  [[nodiscard]] std::string Reply(Verdict decided) const { return static_cast<char>(decided) + BigEndian(id); }

  KeyStore::Decision Decide(crdt::State& state, absl::FunctionRef<crdt::Delta()> change) {
    if (!write_.precondition.empty()) {
      const std::optional<Object> object = ObjectOf(row, state, props_);
      const Verdict judged = write_.precondition.Judge(object ? &*object : nullptr);
      if (judged != Verdict::kDone) return {.reply = Reply(judged)};
    }
    replaced_ = state.root().items;
    crdt::Delta delta = change();
    std::erase_if(replaced_, [&](const crdt::Item& sibling) {
      return std::ranges::binary_search(state.root().items, sibling.dot, {}, &crdt::Item::dot);
    });
    return {.delta = std::move(delta), .reply = Reply(Verdict::kDone)};
  }

  const KeyName& key_;
  const BucketProps& props_;
  const Objects::Write& write_;
  std::optional<crdt::Clock> context_;
  std::vector<crdt::Item> replaced_;
};

// Makes the change between adding its index entries and confirming them.
Task<> CommitIndexed(KeyStore& store, IndexEntries& entries, const KeyName& key, std::span<const IndexTerm> terms,
                     Attempt& attempt, KeyStore::Decide decide) {
  std::exception_ptr failure;
  try {
    co_await entries.Add(key, attempt.id, terms);
    co_await attempt.Commit(store, decide);
  } catch (const Error& error) {
    if (error.code() == Code::kOutcomeUnknown) throw;
    failure = std::current_exception();
  }
  if (!attempt.was_applied()) co_await entries.Withdraw(key, attempt.id, terms);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

Task<std::optional<Object>> Objects::Get(const KeyName& key, const BucketProps& props, Detail detail, Lease& memory,
                                         std::optional<std::string_view> vtag) {
  RequireObjectBucket(key, props);
  const KeyStats::Timer timer(stats_, KeyStats::Access::kGet);
  const std::string row = RowOf(key);
  std::optional<Object> object = co_await ReadObject(store_, row, props, detail, memory, vtag);
  co_return object;
}

Task<Objects::Stored> Objects::Put(const KeyName& key, const BucketProps& props, const Write& write, Metadata metadata,
                                   std::string value, Detail reply, Lease& memory) {
  RequireObjectBucket(key, props);
  const KeyStats::Timer timer(stats_, KeyStats::Access::kPut);
  Attempt attempt(key, props, write);
  Description description{std::move(metadata), attempt.id};
  const std::string encoded = Check(description, value.size());
  const std::vector<IndexTerm>& terms = description.metadata.terms;

  // Set if the write is all that the key then holds.
  std::optional<Object> alone;
  const auto decide = [&](crdt::State& state, const crdt::Site& site) {
    KeyStore::Decision decision = attempt.Put(state, site, encoded, value);
    alone.reset();
    if (reply != Detail::kNothing && state.root().items.size() == 1) alone = ObjectOf(attempt.row, state, props);
    return decision;
  };
  co_await CommitIndexed(store_, entries_, key, terms, attempt, decide);
  Stored stored{attempt.verdict};
  if (stored.verdict != Verdict::kDone) co_return stored;
  try {
    co_await entries_.Confirm(key, *attempt.decider_id, terms);
    co_await attempt.WithdrawReplaced(entries_);
    if (alone && attempt.was_applied()) {
      if (reply == Detail::kValues) alone->siblings.front().value = std::move(value);
      stored.object = std::move(alone);
    } else if (reply != Detail::kNothing) {
      std::string().swap(value);
      stored.object = co_await ReadObject(store_, attempt.row, props, reply, memory);
    }
  } catch (const Error& error) {
    // Any other code would say that nothing was written.
    throw Error(Code::kOutcomeUnknown, "outcome unknown: the object was written, but then {}", error.what());
  }
  co_return stored;
}

Task<Verdict> Objects::Delete(const KeyName& key, const BucketProps& props, const Write& write) {
  Validate(key);
  const KeyStats::Timer timer(stats_, KeyStats::Access::kPut, props.datatype);
  Attempt attempt(key, props, write);
  Sweeper::Field root;
  const auto decide = [&](crdt::State& state, const crdt::Site& site) {
    KeyStore::Decision decision = attempt.Delete(state, site);
    root.sweeping = state.root().sweeping;
    return decision;
  };
  co_await attempt.Commit(store_, decide);
  if (!root.sweeping.empty()) co_await sweeper_.Sweep(attempt.row, root);
  co_await attempt.WithdrawReplaced(entries_);
  co_return attempt.verdict;
}

}  // namespace cellar
