#pragma once

namespace cellar {

// Makes one visitor for std::visit out of several lambdas.
template <typename... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

template <typename... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

}  // namespace cellar
