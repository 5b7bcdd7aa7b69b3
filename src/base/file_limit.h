#pragma once

namespace cellar {

// Whether this new descriptor is among the last eighth that the process may have. Whatever clients can make the server
// open must give such a one back, so that the store always finds some. The system hands out the lowest that is free.
bool IsReservedForStore(int descriptor);

}  // namespace cellar
