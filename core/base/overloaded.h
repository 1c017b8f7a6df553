#pragma once

namespace overlapse {

/// Joins lambdas into one visitor for std::visit.
template <typename... Cases>
struct Overloaded : Cases... {  // NOLINT(misc-multiple-inheritance): that is the idiom.
  using Cases::operator()...;
};

template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace overlapse
