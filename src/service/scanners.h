#pragma once

#include <absl/random/random.h>

#include <any>
#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "base/budget.h"
#include "service/tables.h"

namespace cellar {

// The scanners that clients hold by id, across calls and connections. Callable from any executor.
class Scanners {
  struct Entry;

 public:
  using Id = int32_t;

  struct Limits {
    std::chrono::milliseconds idle_time;
    // Past this, the one that has been idle longest expires.
    size_t memory_bytes;
  };

  // Stands for one client, and is shared by the scanners that it has open. All but its first few are *surplus*. While
  // those take over half of the memory only they expire early, so a client that leaks scanners loses its own.
  struct Opener {};

  // Rows on their way to a client. The next fetch waits until this is destroyed, which fails the scanner unless they
  // were confirmed.
  class Delivery {
   public:
    Delivery(std::shared_ptr<Entry> entry, Lease turn) : entry_(std::move(entry)), turn_(std::move(turn)) {}
    Delivery(const Delivery&) = delete;
    Delivery& operator=(const Delivery&) = delete;
    ~Delivery();

    void Confirm() { confirmed_ = true; }

   private:
    std::shared_ptr<Entry> entry_;
    Lease turn_;
    bool confirmed_ = false;
  };

  Scanners(Tables& tables, Limits limits);

  // A table or family that cannot be scanned fails the fetches, not this, as HBase's clients expect. `style` is
  // whatever the protocol needs to remember about how to present the rows.
  Task<Id> Open(const TableName& table, Scan scan, std::any style = {}, std::shared_ptr<Opener> opener = {});
  // These three throw kScannerNotFound. Fetches of one scanner take turns, and after one has failed the later ones fail
  // the same way, never with kUnavailable.
  std::any StyleOf(Id id);
  Task<> Fetch(Id id, int64_t count, RowSink& sink);
  Task<std::shared_ptr<Delivery>> FetchToDeliver(Id id, int64_t count, RowSink& sink);
  // False if there was no such scanner.
  bool Close(Id id);

  struct Usage {
    size_t open;
    size_t bytes;
  };
  Usage usage();

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    Id id = 0;
    std::unique_ptr<Scanner> scanner;
    std::exception_ptr failure;
    std::any style;
    std::shared_ptr<Opener> opener;
    bool is_surplus = false;
    size_t scan_bytes = 0;
    size_t bytes = 0;  // With its place.
    Clock::time_point last_used;
    int fetches = 0;  // In progress or waiting.
    Budget turn{1};
  };
  // Least recently used first.
  using Entries = std::list<std::shared_ptr<Entry>>;
  struct Group {
    // The end if all are being fetched from.
    Entries::iterator Idlest();

    Entries entries;
    size_t bytes = 0;
  };

  Id Add(std::shared_ptr<Entry> entry);
  std::shared_ptr<Entry> BeginFetch(Id id);
  void EndFetch(Entry& entry);
  // These need the lock. They move what they remove to `removed`, to be destroyed without it.
  Entries::iterator Find(Id id);
  Group& GroupOf(const Entry& entry) { return entry.is_surplus ? surplus_ : usual_; }
  void Remove(Entries::iterator entry, Entries& removed);
  void Expire(Entries& removed);
  void ExpireEverySecond(const std::stop_token& stop);

  Tables& tables_;
  Limits limits_;
  std::mutex mutex_;
  Group usual_;
  Group surplus_;
  std::unordered_map<Id, Entries::iterator> by_id_;
  absl::BitGen random_;
  std::jthread expiry_thread_;
};

}  // namespace cellar
