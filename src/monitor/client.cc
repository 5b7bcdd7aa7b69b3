#include "monitor/client.h"

#include "monitor/port.h"

namespace cellar::monitor {

Client::Client(Port& port, std::string address) : port_(port), address_(std::move(address)) { port_.Add(*this); }

Client::~Client() { port_.Remove(*this); }

void Client::NoteClosing(Closing closing, std::string_view reason) const {
  port_.NoteClosing(address_, closing, reason);
}

Client::View Client::view() const {
  return {port_.name(), address_, requests_, last_operation_, opened_, last_active_};
}

}  // namespace cellar::monitor
