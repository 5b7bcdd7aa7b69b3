#pragma once

#include <optional>
#include <string>

#include "base/thread_pool.h"
#include "crdt/operation.h"
#include "crdt/value.h"
#include "service/keys/bucket_props.h"
#include "service/keys/key_name.h"
#include "service/keys/key_stats.h"
#include "service/keys/key_store.h"
#include "service/keys/sweeper.h"

namespace cellar {

// Receives a value. The ValueSink's calls may come from any thread, one at a time.
class ValueStream : public crdt::ValueSink {
 public:
  // Called on the caller's executor between the pieces of a large value, to send on what has gathered. False ends the
  // read early.
  virtual Task<bool> Drain() = 0;
};

// Counters, sets, maps, registers, flags, grow-only sets and HyperLogLogs, for every protocol. The contract is
// otherwise Engine's.
class DataTypes {
 public:
  DataTypes(KeyStore& store, Sweeper& sweeper, KeyStats& stats, ThreadPool& pool)
      : store_(store), sweeper_(sweeper), stats_(stats), pool_(pool) {}

  // A key whose bucket holds a data type.
  struct Target {
    std::string row;
    crdt::Kind kind;
    int precision;
  };
  // In the default bucket type these are Riak's old counters. Throws kRefused if the bucket holds no data type, and for
  // an update of an old counter, if it does not allow siblings.
  static Target Locate(const KeyName& key, const BucketProps& props, bool to_update);
  // Throws kRefused if an old counter's key holds an object.
  static void CheckHolds(const Target& target, const crdt::State& state);

  // What a read tells besides the value.
  struct Summary {
    bool found = false;
    // Also if not found. Empty for kinds that have none.
    std::string context{};
    // A set's number of members.
    uint64_t size = 0;
  };

  // The value at one instant. The stream hears nothing of a key that is not found.
  Task<Summary> Fetch(const Target& target, ValueStream& stream);
  // The rest cost the same whatever the value's size. All but the first throw kInvalidArgument unless it is a set.
  Task<Summary> Summarize(const Target& target);
  Task<Summary> Size(const Target& target);
  struct Membership {
    Summary summary;
    bool is_member = false;
  };
  Task<Membership> Contains(const Target& target, const std::string& member);
  struct Page {
    Summary summary;
    // Where the next page starts, if there is one.
    std::optional<std::string> next{};
  };
  // Sends up to `count` members from `first` on.
  Task<Page> FetchMembers(const Target& target, const std::string& first, int64_t count, ValueStream& stream);

  struct Request {
    crdt::Operation operation;
    // As a read returned it.
    std::optional<std::string> context{};
    std::optional<Token> token{};
  };
  // The size of an ordinary request that takes as much memory as the operation will. Throws kTooLarge if no request
  // may be that large.
  struct Weight {
    size_t bytes;
    size_t items;
  };
  static Weight Weigh(const crdt::Operation& operation, size_t request_bytes_max);

  struct Outcome {
    // False if a register or flag had changed since the context, in which case nothing was written.
    bool applied = false;
    // For FetchAfter().
    std::string reply{};
  };
  // All or nothing. The caller must have been admitted for the operation's weight.
  Task<Outcome> Update(const Target& target, const Request& request);
  // The value to answer an update with: a counter, register or flag exactly as the update left it, and anything else
  // as it is now. A set or map that is not found then is empty. If the update was applied, no failure
  // has a code that would deny it.
  Task<Summary> FetchAfter(const Target& target, const Request& request, const Outcome& outcome, ValueStream& stream);

 private:
  KeyStore& store_;
  Sweeper& sweeper_;
  KeyStats& stats_;
  ThreadPool& pool_;
};

}  // namespace cellar
