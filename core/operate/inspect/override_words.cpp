#include "operate/inspect/override_words.hpp"

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "base/time/daily_time.hpp"

namespace pricefeed {

std::string signed_on(const Override& entry, const cctz::time_zone& zone) {
  return fmt::format("by {} on {}{}", printable(entry.by.who), local_text(entry.time, zone),
                     entry.by.note.empty() ? "" : fmt::format(" (\"{}\")", printable(entry.by.note, 300)));
}

std::string describe(const Override& entry, const cctz::time_zone& zone) {
  return fmt::format("{}{}{}{} {}", name_of(entry.action),
                     entry.offer.empty() ? "" : " " + printable(entry.offer),
                     entry.detail.empty() ? "" : " (" + entry.detail + ")",
                     entry.until ? " until " + local_text(*entry.until, zone) : "", signed_on(entry, zone));
}

}  // namespace pricefeed
