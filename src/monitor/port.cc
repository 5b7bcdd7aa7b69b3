#include "monitor/port.h"

#include <algorithm>
#include <list>

namespace cellar::monitor {
namespace {

std::vector<Port*>& Ports() {
  static std::vector<Port*> ports;
  return ports;
}

}  // namespace

void Port::Add(const Client& client) {
  const std::lock_guard lock(mutex_);
  clients_.insert(&client);
  ++counts_.accepted;
  ++counts_.open;
}

void Port::Remove(const Client& client) {
  const std::lock_guard lock(mutex_);
  clients_.erase(&client);
  --counts_.open;
}

void Port::NoteClosing(std::string_view client_address, Closing closing, std::string_view reason) {
  const auto kind = static_cast<size_t>(closing);
  {
    const std::lock_guard lock(mutex_);
    ++counts_.closed.at(kind);
  }
  if (const auto left_out = closing_lines_.at(kind).Admit()) {
    Log(closing == Closing::kClientLeft ? Level::kInfo : Level::kWarning,
        fmt::format("closed {} connection from {} ({}): {}", name_, client_address, kClosingNames.at(kind), reason),
        *left_out);
  }
}

Port::Counts Port::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

std::vector<Client::View> Port::Clients(size_t most) const {
  // A heap whose top has been idle longest.
  std::vector<Client::View> views;
  const std::lock_guard lock(mutex_);
  for (const Client* client : clients_) {
    views.push_back(client->view());
    std::ranges::push_heap(views, std::greater(), &Client::View::last_active);
    if (views.size() <= most) continue;
    std::ranges::pop_heap(views, std::greater(), &Client::View::last_active);
    views.pop_back();
  }
  return views;
}

Port& AddPort(std::string_view name) {
  static std::list<Port> owned;
  return *Ports().emplace_back(&owned.emplace_back(name));
}

const std::vector<Port*>& AllPorts() { return Ports(); }

std::string WhereIs(std::string_view port_name) {
  const auto port = std::ranges::find(Ports(), port_name, &Port::name);
  if (port == Ports().end()) return fmt::format("the {0} port is off; give --{0}", port_name);
  return fmt::format("the {} port is {}", port_name, (*port)->address);
}

}  // namespace cellar::monitor
