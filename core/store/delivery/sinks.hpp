#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/memory/hash.hpp"
#include "base/time/time.hpp"
#include "store/queries.hpp"

namespace pricefeed {

struct SinkState {
  Hash destination = 0;
  std::string cursor{};  ///< Empty before its first delivery.
  std::optional<Time> failing_since{};
  std::string failure{};
};

/// How far each sink has got.
class Sinks : Queries {
 public:
  using Queries::Queries;

  SinkState find(std::string_view name);
  void save(std::string_view name, const SinkState& state);
};

}  // namespace pricefeed
