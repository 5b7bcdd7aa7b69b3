#pragma once

#include <cstddef>

#include "base/bytes.h"

namespace cellar {

// The same as HBase's, so that data moves between the two.
constexpr size_t kRowKeyBytesMax = 32767;
constexpr size_t kValueBytesMax = 10 * kMiB;
constexpr size_t kFamilyNameBytesMax = 127;

// A qualifier can become part of a storage key, and keys are held in memory by the indexes.
constexpr size_t kQualifierBytesMax = 65535;
constexpr size_t kNameBytesMax = 255;
constexpr size_t kTokenBytesMax = 255;
// Schemas stay in memory.
constexpr size_t kSchemaBytesMax = kMiB;
constexpr size_t kSplitKeysMax = 10000;

}  // namespace cellar
