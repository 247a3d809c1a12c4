#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/hash.hpp"
#include "model/time.hpp"
#include "store/keys.hpp"

namespace pricefeed {

struct SinkState {
  Hash destination = 0;
  std::string cursor{};  ///< Empty before its first delivery.
  std::optional<Time> failing_since{};
  std::string failure{};
};

/// How far each sink has got.
class Sinks {
 public:
  explicit Sinks(Database& database) : database_(database) {}

  SinkState find(std::string_view name);
  void save(std::string_view name, const SinkState& state);

 private:
  Database& database_;
};

}  // namespace pricefeed
