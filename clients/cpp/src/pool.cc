#include "pool.h"

namespace cellar::internal {

Pool::Lease Pool::Acquire() {
  while (std::unique_ptr<Connection> idle = TakeIdle()) {
    // HBase's gateway closes idle connections. Finding out by sending a write would leave its outcome unknown.
    if (!idle->IsOpen()) continue;
    const size_t server = idle->server_index();
    try {
      return Admit(std::move(idle));
    } catch (const Failure&) {
      Shun(server);
    }
  }

  std::unique_lock lock(mutex_);
  const size_t first = preferred_server_;
  lock.unlock();
  std::string reasons;
  bool is_locked_out = true;
  for (size_t step = 0; step < options_.servers.size(); ++step) {
    const size_t server = (first + step) % options_.servers.size();
    try {
      return Admit(std::make_unique<Connection>(server, options_, tls_.get()));
    } catch (const Failure& failure) {
      Shun(server);
      is_locked_out = is_locked_out && failure.kind == Failure::kDenied;
      reasons += (step == 0 ? "" : "; ") + std::string(failure.what());
      if (failure.kind == Failure::kUnanswered) reasons += " (HBase's gateway needs `framed` and `compact` to match)";
    }
  }
  throw Failure(is_locked_out ? Failure::kDenied : Failure::kBusy, reasons);
}

std::unique_ptr<Connection> Pool::TakeIdle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

Pool::Lease Pool::Admit(std::unique_ptr<Connection> connection) {
  connection->Greet(options_);
  const std::string& id = connection->info().cluster_id;
  const std::lock_guard lock(mutex_);
  if (!cluster_id_) cluster_id_ = id;
  if (id != *cluster_id_) {
    throw Failure(Failure::kBusy, options_.servers[connection->server_index()] + ": its cluster id is '" + id +
                                      "', but this client began with '" + *cluster_id_ + "'");
  }
  return {connection.release(), GiveBack{this}};
}

void Pool::Release(std::unique_ptr<Connection> connection) {
  if (connection->failed()) {
    Shun(connection->server_index());
    return;
  }
  const std::lock_guard lock(mutex_);
  if (idle_.size() < options_.max_idle_connections) idle_.push_back(std::move(connection));
}

void Pool::Shun(size_t server_index) {
  const std::lock_guard lock(mutex_);
  std::erase_if(idle_, [&](const auto& idle) { return idle->server_index() == server_index; });
  if (preferred_server_ == server_index) preferred_server_ = (server_index + 1) % options_.servers.size();
}

}  // namespace cellar::internal
