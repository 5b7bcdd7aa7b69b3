#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/budget.h"
#include "service/keys/key_name.h"
#include "service/keys/key_store.h"

namespace cellar {

// Names in order, read a page at a time. Between pages it holds only its place, so a slow client costs nothing, and
// there is no snapshot: it has what stays the whole time, and may or may not have what comes or goes meanwhile.
class Listing {
 public:
  // A bucket or a key, and for a secondary index the term. Valid only during the call.
  using Take = absl::FunctionRef<void(std::string_view name, std::string_view term)>;

  virtual ~Listing() = default;

  // Passes the next page to `take`, on the caller's executor, and returns whether there may be another. A page has at
  // most about half a megabyte, and may be empty: so between pages, ask whether the client has gone. `memory` is the
  // caller's lease on requests, which this uses and then releases.
  virtual Task<bool> Next(Lease& memory, Take take) = 0;

  // After the last page, if the query's limit was reached: text that makes the same query carry on.
  [[nodiscard]] virtual std::optional<std::string> continuation() const = 0;
};

// Of objects and data types alike. These do not check that the bucket type exists.
std::unique_ptr<Listing> ListKeys(KeyStore& store, const BucketName& bucket);
// Those that hold a key.
std::unique_ptr<Listing> ListBuckets(KeyStore& store, std::string_view type);

}  // namespace cellar
