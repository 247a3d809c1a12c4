#include "publish/cursor.hpp"

#include <fmt/core.h>

#include "text/hex.hpp"
#include "text/text.hpp"

namespace pricefeed {

std::string Cursor::str() const {
  return fmt::format("{}.{}.{}.{}.{}.{}.{:d}.{}.x{}", epoch, scope, start, from.time_since_epoch().count(),
                     position, version == past_all ? 0 : version + 1, in_snapshot, snapshot_feed,
                     to_hex(snapshot_id));
}

std::optional<Cursor> Cursor::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ".");
  std::vector<std::int64_t> numbers;
  for (const std::string_view part : parts) {
    if (const auto number = parse_integer(part); number >= 0 && number < past_all) {
      numbers.push_back(*number);
    }
  }
  const auto id =
      parts.size() == 9 && parts.back().starts_with('x') ? from_hex(parts.back().substr(1)) : std::nullopt;
  if (!id || numbers.size() != 8) {
    return std::nullopt;
  }
  return Cursor{numbers[0],
                numbers[1],
                numbers[2],
                Time(Seconds(numbers[3])),
                numbers[4],
                numbers[5] == 0 ? past_all : numbers[5] - 1,
                numbers[6] != 0,
                numbers[7],
                *id};
}

}  // namespace pricefeed
