#pragma once

#include <optional>
#include <string_view>

#include "base/time/time.hpp"

namespace pricefeed {

/// The date in a name such as `prices_2027-03-01.csv` or `export-01032027-0930PM.xml`, read as UTC. The two
/// readings differ only where the year stands last.
struct NameDate {
  std::optional<Time> day_first;
  std::optional<Time> month_first;
};

NameDate date_in_name(std::string_view name);

/// True if no time zone has reached that moment yet.
inline bool is_in_the_future(Time date, Time now) {
  return date > now + std::chrono::days(1);
}

/// Compares a file's date with that of the last accepted one, both as a Bundle has them.
inline bool is_outdated(std::string_view date, std::string_view last_date, Time now) {
  return !date.empty() && date < last_date && last_date <= to_iso(now + std::chrono::days(1));
}

}  // namespace pricefeed
