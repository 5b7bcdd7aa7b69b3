#pragma once

#include "model/filter/key_set.h"

namespace cellar {

// A scan through the filter gives the same result if it reads only these rows.
KeySet RowsToVisit(const Filter& filter, bool reversed);

}  // namespace cellar
