#include "cli/report_text.hpp"

#include "model/report_json.hpp"
#include "operate/inspect/override_words.hpp"

namespace pricefeed::cli {
namespace {

std::string example_text(const Example& example) {
  std::string text = line_in_words(example.line, example.part);
  if (!example.id.empty()) {
    text += (text.empty() ? "id " : ", id ") + example.id;
  }
  if (!example.value.empty()) {
    text += fmt::format("{}\"{}\"", text.empty() ? "" : ": ", example.value);
  }
  return text;
}

}  // namespace

Colour colour_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::published: return Colour::green;
    case Outcome::unchanged: return Colour::none;
    case Outcome::held: return Colour::yellow;
    default: return Colour::red;
  }
}

void print_report(const Report& report, const Invocation& invocation, std::size_t shop_width) {
  if (invocation.json) {
    print_line(to_json(report));
    return;
  }
  const std::string counts = summary_of(report);
  print_line("{}  {}{}", paint(fmt::format("{:{}}", printable(report.shop), shop_width), Colour::bold),
             paint(fmt::format("{:{}}", name_of(report.outcome), counts.empty() ? 0 : 11),
                   colour_of(report.outcome)),
             counts);
  print_reasons(report.reasons);
  print_reasons(report.doubts);
  print_field_changes(report);
  // They are said of a new feed and in a dry run, and not in every round.
  if (report.counts.added + report.counts.changed == report.counts.offers || !report.run) {
    print_notes(report);
  }
  if (!report.waived.empty()) {
    print_line("    in spite of " + codes_of(report.waived));
  }
  for (const Warning& warning : report.warnings) {
    print_line(paint(fmt::format("    {} × {}, first at {}", name_of(warning.code), grouped(warning.count),
                                 example_text(warning.examples.front())),
                     Colour::faint));
  }
  if (report.outcome == Outcome::held && report.run) {
    print_line("    To publish it: " +
               invocation.command(fmt::format("approve {} --run {}", report.shop, *report.run)));
  }
}

void print_reasons(std::span<const Reason> reasons) {
  for (const Reason& reason : reasons) {
    print_wrapped(fmt::format("{}: {}", name_of(reason.code), printable(reason.message(), 2000)), 4);
    if (const Place& place = reason.place; !place.excerpt.empty()) {
      const std::string column = place.column > 0 ? fmt::format(":{}", place.column) : "";
      print_line(paint(fmt::format("      {}{} |", place.line, column), Colour::faint) + " " + place.excerpt);
    }
  }
}

void print_field_changes(const Report& report) {
  if (!report.new_fields.empty()) {
    print_wrapped("new fields: " + listed(report.new_fields), 4);
  }
  if (!report.vanished_fields.empty()) {
    print_wrapped("vanished fields: " + listed(report.vanished_fields), 4);
  }
}

void print_notes(const Report& report) {
  for (const std::string& note : report.notes) {
    print_wrapped(note, 4);
  }
}

void print_warnings(std::span<const Warning> warnings) {
  for (const Warning& warning : warnings) {
    const CodeInfo& info = info_of(warning.code);
    print_wrapped(fmt::format("{} × {}: {} {} {}", info.name, grouped(warning.count), info.meaning, info.fix,
                              info.hint),
                  4);
    for (const Example& example : warning.examples) {
      print_line(paint("      " + example_text(example), Colour::faint));
    }
  }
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
