#include "settings/units.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"

namespace pricefeed {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t factor;
};

// In the order in which they are preferred for writing.
constexpr auto durations =
    std::to_array<Unit>({{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"min", 60}, {"w", 604800}});
constexpr auto sizes = std::to_array<Unit>({{"GiB", 1 << 30},
                                            {"MiB", 1 << 20},
                                            {"KiB", 1 << 10},
                                            {"B", 1},
                                            {"", 1},
                                            {"GB", 1'000'000'000},
                                            {"MB", 1'000'000},
                                            {"kB", 1000},
                                            {"KB", 1000}});

std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<const Unit> units,
                                           std::int64_t most) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = parse_integer(text.substr(0, digits));
  const auto unit = std::ranges::find(units, trim(text.substr(digits)), &Unit::name);
  return number && unit != units.end() && *number <= most / unit->factor
             ? std::optional(*number * unit->factor)
             : std::nullopt;
}

std::string quantity_text(std::int64_t quantity, std::span<const Unit> units) {
  const auto unit = std::ranges::find_if(units, [&](const Unit& candidate) {
    return quantity == 0 ? candidate.factor == 1 : quantity % candidate.factor == 0;
  });
  return std::to_string(quantity / unit->factor).append(unit->name);
}

}  // namespace

std::optional<Seconds> parse_duration(std::string_view text) {
  const auto seconds = text == "never" ? forever.count() : parse_quantity(text, durations, forever.count());
  return seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
}

std::string duration_text(Seconds duration) {
  return duration == forever ? "never" : quantity_text(duration.count(), durations);
}

std::optional<std::int64_t> parse_byte_size(std::string_view text) {
  return parse_quantity(text, sizes, std::int64_t{1} << 50);
}

std::string size_text(std::int64_t bytes) {
  return quantity_text(bytes, sizes);
}

std::string toml_key(std::string_view name) {
  const bool bare =
      std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; });
  return bare && !name.empty() ? std::string(name) : json_string(name);
}

}  // namespace pricefeed
