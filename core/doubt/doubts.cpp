#include "doubt/doubts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "json/json_writer.hpp"
#include "read/source_field.hpp"
#include "text/wording.hpp"

namespace pricefeed {

bool ReadFeed::is_new(std::string_view field) const {
  const std::string_view name = layout.format == Format::xml                            ? first_step(field)
                                : layout.format == Format::json && field.ends_with(']') ? ""
                                                                                        : field;
  return !known_fields.empty() && !name.empty() && !std::ranges::binary_search(known_fields, name);
}

std::string ReadFeed::source_of(Field field) const {
  for (const BoundRule& bound : plan.rules) {
    for (const std::size_t source :
         bound.field == index_of(field) ? bound.sources : std::vector<std::size_t>()) {
      if (const auto written = std::ranges::find(layout.fields, name_key(plan.sources[source]), name_key);
          written != layout.fields.end()) {
        return *written;
      }
    }
  }
  return "";
}

bool ReadFeed::has_own_rule(Field field) const {
  return std::ranges::any_of(options.own.fields, [&](const FieldRule& rule) {
    const bool is_only_picked =
        field == Field::price && rule.is_from_console && (!rule.factor || rule.factor->numerator == 1);
    return rule.name == name_of(field) && !is_only_picked;
  });
}

std::string price_source_of(const Plan& plan, const Layout& layout) {
  const auto positions = plan.selection("").price_sources;
  const std::string source = positions.empty() ? "" : plan.sources[positions.front()];
  const auto written = std::ranges::find(layout.fields, name_key(source), name_key);
  return written == layout.fields.end() ? source : *written;
}

std::string in_quotes(std::string_view text) {
  return json_string(printable(text, 200));
}

Doubt make_doubt(std::string_view kind, std::string_view subject, std::string what, std::string_view advice,
                 std::vector<Remedy> remedies) {
  return {.reason = {.code = Code::reading_doubtful,
                     .what = std::move(what),
                     .hint = fmt::format("{} Or approve the import, to publish the feed as it is read now.",
                                         advice),
                     .topic = fmt::format("{}:{}", kind, printable(subject, 200)),
                     .remedies = std::move(remedies)},
          .advice = std::string(advice)};
}

Remedy ignoring(const std::string& field) {
  return remedy_by(in_quotes(field) + " does not matter", "feed.ignore",
                   fmt::format("[{}]", in_quotes(field)));
}

Remedy filtering(std::string words, const std::string& source, std::string_view test) {
  return remedy_by(std::move(words), "filter",
                   fmt::format("[{{ source = {}, {} }}]", in_quotes(source), test));
}

Doubt doubt_about_field(std::string_view kind, const std::string& field, std::string what,
                        std::string_view advice, std::vector<Remedy> remedies) {
  remedies.push_back(ignoring(field));
  Doubt doubt = make_doubt(
      kind, field, std::move(what),
      fmt::format("{} If it does not matter, set ignore = [{}] under [feed].", advice, in_quotes(field)),
      std::move(remedies));
  doubt.field = field;
  return doubt;
}

std::vector<Doubt> doubts_about(const ReadFeed& feed) {
  std::vector<Doubt> doubts;
  if (feed.options.is_catalog || feed.layout.fields.empty()) {
    return doubts;
  }
  add_currency_doubts(feed, doubts);
  // A push has a few records, and no approval.
  if (!feed.read.is_pushed) {
    add_price_doubts(feed, doubts);
    if (!feed.options.is_supplement) {  // It cannot take an offer offline.
      add_switch_doubts(feed, doubts);
    }
    add_envelope_doubts(feed, doubts);
  }

  for (Doubt& doubt : doubts) {
    doubt.is_about_new_field = feed.is_new(doubt.field);
  }
  return doubts;
}

}  // namespace pricefeed
