#include "cli/override_text.hpp"

#include <fmt/core.h>

#include "cli/terminal.hpp"
#include "inspect/explain.hpp"
#include "inspect/override_words.hpp"
#include "json/json_writer.hpp"
#include "mapping/dates.hpp"
#include "model/request_error.hpp"
#include "settings/units.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {

Argument note_argument(std::string& note) {
  return {"--note", &note, "Why, for the record"};
}

Argument reasons_argument(std::vector<std::string>& reasons, std::string help, bool required) {
  return {"--reason", &reasons, std::move(help), required};
}

std::vector<Code> codes_named(const std::vector<std::string>& reasons) {
  std::vector<std::string> guards;
  for (const CodeInfo& info : all_codes()) {
    if (info.outcome == Outcome::held) {
      guards.emplace_back(info.name);
    }
  }
  std::vector<Code> codes;
  for (const std::string& list : reasons) {
    for (const std::string_view name : split(list, ",")) {
      if (std::ranges::count(guards, name) == 0) {
        throw RequestError("\"{}\" is no guard. Did you mean {}? They are: {}.", printable(name),
                           nearest(name, guards), listed(guards));
      }
      codes.push_back(code_named(name).value());
    }
  }
  return codes;
}

Time time_to_come(const std::string& duration_or_time, Time now, const cctz::time_zone& zone) {
  const auto span = duration_or_time == "now" ? Seconds(0) : parse_duration(duration_or_time);
  const auto time = span ? now + *span : parse_time(duration_or_time, DayEdge::end, zone);
  if (!time || *time < now || span == forever) {
    throw RequestError(
        R"("{}" is neither a duration such as 12h, nor a time to come such as "2027-03-01 09:00".)",
        printable(duration_or_time));
  }
  return *time;
}

std::string override_json(const Override& entry) {
  return JsonObject()
      .text("action", name_of(entry.action))
      .text("who", entry.by.who)
      .time("time", entry.time)
      .text("note", entry.by.note)
      .text("offer", entry.offer)
      .text("detail", entry.detail)
      .time("until", entry.until)
      .number("run", entry.run)
      .str();
}

void print_overrides(std::string_view heading, const std::vector<Override>& entries,
                     const cctz::time_zone& zone) {
  if (!entries.empty()) {
    print_line("\n{}", heading);
  }
  for (const Override& entry : entries) {
    print_wrapped(describe(entry, zone), 4);
  }
}

}  // namespace pricefeed::cli
