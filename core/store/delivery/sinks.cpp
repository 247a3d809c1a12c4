#include "store/delivery/sinks.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

SinkState Sinks::find(std::string_view name) {
  SinkState state;
  database_.query("SELECT destination, cursor, failing_since, failure FROM sinks WHERE name = ?", name)
      .next(state.destination, state.cursor, state.failing_since, state.failure);
  return state;
}

void Sinks::save(std::string_view name, const SinkState& state) {
  database_.execute("INSERT OR REPLACE INTO sinks VALUES (?, ?, ?, ?, ?)", name, state.destination,
                    state.cursor, state.failing_since, state.failure);
}

}  // namespace pricefeed
