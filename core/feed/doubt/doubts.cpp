#include "feed/doubt/doubts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/json/json_writer.hpp"
#include "base/text/wording.hpp"
#include "feed/read/source_field.hpp"

namespace pricefeed {

bool ReadFeed::is_new(std::string_view field) const {
  const std::string_view name = layout.format == Format::xml                            ? first_step(field)
                                : layout.format == Format::json && field.ends_with(']') ? ""
                                                                                        : field;
  return !known_fields.empty() && !name.empty() && !std::ranges::binary_search(known_fields, name);
}

bool ReadFeed::has_own_rule(Field field) const {
  const auto decides = [&](const FieldRule& rule) {
    const bool is_only_picked = (rule.is_conversion || (field == Field::price && rule.is_from_console)) &&
                                (!rule.factor || rule.factor->numerator == 1);
    return rule.name == name_of(field) && !is_only_picked;
  };
  return std::ranges::any_of(options.own.fields, decides) ||
         std::ranges::any_of(options.own.conversions, decides);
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

std::vector<std::string> notes_on_unread_fields(const ReadFeed& feed) {
  std::vector<std::string> notes;
  for (const auto& [standard, count, what] :
       {std::tuple{Field::gtin, &UnreadField::gtins, "GTINs"},
        {Field::url, &UnreadField::links, "links"},
        {Field::availability, &UnreadField::availabilities, "the availability"}}) {
    const auto found = std::ranges::find_if(feed.survey.fields, [&, count = count](const UnreadField& field) {
      const bool tells_offers_apart = field.values.size() > 1 || field.filled == 1;
      return !field.is_read && 10 * (field.*count) > 8 * field.tried &&
             !field.meaning.suggests(Hint::picture) &&
             (tells_offers_apart || count == &UnreadField::availabilities);
    });
    const bool is_read = !feed.source_of(standard).empty() || feed.has_own_rule(standard) ||
                         (standard == Field::availability && !feed.source_of(Field::stock).empty());
    if (found != feed.survey.fields.end() && !is_read) {
      notes.push_back(fmt::format(
          "The field {0} is not read, and seems to hold {1}. If it does, set {2} = {0} under [fields].",
          in_quotes(found->name), what, name_of(standard)));
    }
  }
  return notes;
}

}  // namespace pricefeed
