#pragma once

#include <optional>
#include <string>

#include "base/budget.h"
#include "service/keys/bucket_props.h"
#include "service/keys/index_entries.h"
#include "service/keys/key_name.h"
#include "service/keys/key_stats.h"
#include "service/keys/key_store.h"
#include "service/keys/object.h"
#include "service/keys/sweeper.h"

namespace cellar {

// Plain objects, for every protocol. Names, vector clocks and sizes are validated here, and `props` are those of the
// key's bucket. Reading or writing a key that is for a data type throws kRefused. The contract is otherwise Engine's.
//
// `memory` is the caller's lease on requests. It is made to cover a large result, and may be given up during a wait for
// that. So encode the result, and release the lease before waiting for a client.
class Objects {
 public:
  Objects(KeyStore& store, Sweeper& sweeper, IndexEntries& entries, KeyStats& stats)
      : store_(store), sweeper_(sweeper), entries_(entries), stats_(stats) {}

  enum class Detail : uint8_t { kNothing, kMetadata, kValues };

  // The object at one instant. A bucket that keeps no siblings shows only the latest. With `vtag` it has only that
  // sibling, and is missing unless that is a value.
  Task<std::optional<Object>> Get(const KeyName& key, const BucketProps& props, Detail detail, Lease& memory,
                                  std::optional<std::string_view> vtag = {});

  struct Write {
    // As a read returned it. The write replaces the siblings that it has seen, or all if the bucket keeps none.
    std::optional<std::string> vclock{};
    // Tested atomically with the write.
    Precondition precondition{};
    std::optional<Token> token{};
  };
  struct Stored {
    // Nothing was written unless it is kDone.
    Verdict verdict = Verdict::kDone;
    // If asked for. One with siblings is read afresh, and so may have gone.
    std::optional<Object> object{};
  };
  // The caller must have been admitted for the value and the metadata.
  Task<Stored> Put(const KeyName& key, const BucketProps& props, const Write& write, Metadata metadata,
                   std::string value, Detail reply, Lease& memory);

  // Deletes whatever the key holds, a data type too. kNotFound if that is nothing.
  Task<Verdict> Delete(const KeyName& key, const BucketProps& props, const Write& write);

 private:
  KeyStore& store_;
  Sweeper& sweeper_;
  IndexEntries& entries_;
  KeyStats& stats_;
};

}  // namespace cellar
