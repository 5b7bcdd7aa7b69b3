#pragma once

#include "engine/engine.h"

namespace cellar {

// A scanner whose engine has no budget for it, so that whoever keeps it open must count its memory.
class MeasuredScanner : public Scanner {
 public:
  // What it keeps of the keys and qualifiers that it has met. Ask between fetches.
  [[nodiscard]] virtual size_t place_bytes() const = 0;
};

}  // namespace cellar
