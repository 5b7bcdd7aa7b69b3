// Boost.JSON's implementation, compiled once for everything that includes its headers.
#include <boost/json/src.hpp>
