#pragma once

#include <string>
#include <string_view>

#include "crdt/state.h"

// States as cells, in the format of stored.proto, and clocks as the contexts that clients hold.
namespace cellar::crdt {

// The decoders of cells throw kCorruption.
std::string EncodeEntry(const Entry& entry);
Entry DecodeEntry(std::string_view bytes);
// The root entry shares the head's cell, so that a counter or register is one cell.
std::string EncodeHead(const State& state);
State DecodeHead(std::string_view bytes);
std::string EncodeDelta(const Delta& delta);
Delta DecodeDelta(std::string_view bytes);
std::string EncodeClock(const Clock& clock);
Clock DecodeClock(std::string_view bytes);

// `key` is any text that only this key has. A context is never empty.
std::string EncodeContext(std::string_view key, const Clock& clock);
// One from another key has seen nothing. Throws kInvalidArgument for bytes that are no context.
Clock DecodeContext(std::string_view key, std::string_view context);

}  // namespace cellar::crdt
