#include <algorithm>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/doubt/doubts.hpp"
#include "feed/mapping/amount.hpp"
#include "feed/mapping/vocabulary.hpp"

namespace pricefeed {
namespace {

constexpr const char* not_for_sale = "Those are not for sale";

/// Whether a status of this value is known to leave the offer for sale.
bool is_harmless_status(std::string_view value) {
  if (is_digit(value.front()) && value.size() > 2) {  // A year or a date of publication.
    return true;
  }
  return truth_of(value) == "true" || says_for_sale(value) || !condition_of(value).empty() ||
         (!parse_integer(value) && truth_of(value).empty() && !availability_of(value).empty());
}

/// True for `sold` or `display_order` with values such as 0, 3 and 17. A switch has only a few.
bool is_counter(const UnreadField& field) {
  std::int64_t highest = 0;
  for (const auto& [value, count] : field.values) {
    highest = std::max(highest, parse_integer(value).value_or(INT64_MAX));
  }
  constexpr std::int64_t least_timestamp = 10'000'000;
  return highest > 1 && highest < least_timestamp &&
         (field.has_many_values || field.meaning.suggests(Hint::counter));
}

/// The values of the field that may turn an offer off.
std::vector<std::string> off_values(const UnreadField& field) {
  const bool is_on_switch = field.meaning.is_on_switch();
  const bool is_off_switch = field.meaning.is_off_switch();
  // Within the record, `images/image/@state` is about an image.
  const bool is_about_offer =
      std::ranges::count(field.name, '/') + std::ranges::count(field.name, '.') <= 1 &&
      field.name.find('[') == std::string::npos && !field.meaning.suggests(Hint::picture);
  const bool is_display = field.meaning.words() == std::vector<std::string>{"display"};  // May be a screen.
  std::vector<std::string> values;
  for (const auto& [value, count] : field.values) {
    const std::string_view truth = truth_of(value);
    // Magento numbers the places that show an offer.
    if (field.name == "visibility" && (value == "2" || value == "3" || value == "4")) {
      continue;
    }
    // A word that all offers share tells none apart, unless it says "off".
    const bool is_odd_status =
        ((field.values.size() > 1 && !is_display) || is_digit(value.front())) && !is_harmless_status(value);
    const bool is_set = truth.empty() ? is_digit(value.front())
                                            ? value.find_first_not_of("0-:. ") != std::string::npos
                                            : value.size() == 1
                                      : truth == "true";
    if (is_on_switch    ? truth == "false" || says_not_for_sale(value) || is_odd_status
        : is_off_switch ? is_set || says_not_for_sale(value)
                        : is_about_offer && !field.has_many_values && says_not_for_sale(value)) {
      values.push_back(value);
    }
  }
  return values;
}

/// A switch may get other values later, so its test lists what is on, and not what is off.
std::string test_for(const UnreadField& field, const std::vector<std::string>& off) {
  const bool lists_off = !(field.meaning.is_on_switch() || field.meaning.is_off_switch());

  std::vector<std::string> values;
  for (const auto& [value, count] : field.values) {
    if ((std::ranges::count(off, value) > 0) == lists_off) {
      values.push_back(in_quotes(value));
    }
  }
  if (!lists_off) {
    values.push_back(in_quotes(""));
  }
  return fmt::format("{} = [{}]", lists_off ? "not_equals" : "equals", fmt::join(values, ", "));
}

/// An XML element that says it by being there, as `<deleted/>` does in only some records.
void add_doubt_about_mark(const ReadFeed& feed, const UnreadField& field, std::vector<Doubt>& doubts) {
  const std::string test = fmt::format("boolean({})", field.name);
  if (feed.layout.format == Format::xml && field.filled == 0 && field.empty > 0 &&
      field.empty < feed.survey.offers && !field.is_read && field.meaning.is_off_switch() &&
      std::ranges::count(feed.plan.sources, test) == 0) {
    doubts.push_back(doubt_about_field(
        "switch", field.name,
        fmt::format("The empty element {} is not read, and may turn offers off. It stands in {}.",
                    in_quotes(field.name), counted(field.empty, "record")),
        fmt::format(
            R"(If those are not for sale, set filter = {{ source = {}, equals = "false" }} at the top of the shop's file.)",
            in_quotes(test)),
        {filtering(not_for_sale, test, R"(equals = "false")")}));
    doubts.back().is_statistical = true;
  }
}

/// A field such as `available_until` with a date that has passed.
void add_doubt_about_end(const ReadFeed& feed, const UnreadField& field, std::vector<Doubt>& doubts) {
  const FieldName& name = field.meaning;
  const bool ends_something_else = name.suggests(Hint::sale) || name.suggests(Hint::price) ||
                                   name.suggests(Hint::other_price) ||
                                   std::ranges::count(name.words(), "new") > 0;
  if (field.earliest_end < feed.now && !field.is_read && !ends_something_else) {
    doubts.push_back(doubt_about_field(
        "switch", field.name,
        fmt::format(
            "The field {} is not read, and may turn offers off. It has dates that have passed, such as {}.",
            in_quotes(field.name), to_iso(field.earliest_end - Seconds(1)).substr(0, 10)),
        fmt::format("If those offers have ended, set offer_end = {} under [fields].", in_quotes(field.name)),
        {remedy_by("The offers end on those dates", "fields.offer_end", in_quotes(field.name))}));
    doubts.back().is_statistical = true;
  }
}

bool mentions(const Condition& condition, const std::string& value) {
  const auto number = parse_amount(value);
  return std::ranges::count(condition.texts, case_folded(value)) > 0 ||
         (number && std::ranges::count(condition.numbers, number->value) > 0) ||
         std::ranges::any_of(condition.parts, [&](const Condition& part) { return mentions(part, value); });
}

/// The shop's filter has settled a switch for the values that it had then. Nothing says what a later one
/// means.
void add_doubts_about_new_values(const ReadFeed& feed, std::size_t number, std::vector<Doubt>& doubts) {
  const std::string& source = feed.plan.sources[feed.plan.switches[number]];
  const auto& values = feed.survey.switch_values[number];
  if (!feed.judged.contains(switch_value_key(source, "")) || values.size() > UnreadField::most_values ||
      feed.survey.ignores(source)) {
    return;
  }
  for (const auto& [value, is_taken] : values) {
    const auto names_it = [&value = value](const Condition& filter) { return mentions(filter, value); };

    if (feed.judged.contains(switch_value_key(source, value)) ||
        std::ranges::any_of(feed.options.own.filters, names_it) || (!is_taken && says_not_for_sale(value)) ||
        !is_worth_asking_about(value)) {
      continue;
    }
    doubts.push_back(
        make_doubt("switch", switch_value_key(source, value),
                   fmt::format("The field {} has a new value, {}. The shop's filter {} those records.",
                               in_quotes(source), in_quotes(value), is_taken ? "takes" : "leaves out"),
                   "If that is wrong, add the value to the filter.",
                   {filtering(not_for_sale, source, "not_equals = " + in_quotes(value))}));
  }
}

}  // namespace

void add_switch_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  for (std::size_t number = 0; number < feed.plan.switches.size(); ++number) {
    add_doubts_about_new_values(feed, number, doubts);
  }
  for (const UnreadField& field : feed.survey.fields) {
    add_doubt_about_mark(feed, field, doubts);
    add_doubt_about_end(feed, field, doubts);
    const std::vector<std::string> off = off_values(field);
    if (off.empty() || field.is_read || is_counter(field)) {
      continue;
    }
    const bool is_evident =
        field.meaning.is_off_switch() || std::ranges::any_of(off, [](const std::string& value) {
          return is_digit(value.front()) || truth_of(value) == "false" || says_not_for_sale(value);
        });
    std::int64_t offers = 0;
    std::vector<std::string> values;
    for (const std::string& value : off) {
      offers += field.values.at(value);
      values.push_back(in_quotes(value));
    }
    const std::string test = test_for(field, off);
    doubts.push_back(doubt_about_field(
        "switch", field.name,
        fmt::format("The field {} is not read, and may turn offers off. It is {} in {}{}.",
                    in_quotes(field.name), listed(values, 4), field.has_many_values ? "at least " : "",
                    counted(offers, "record")),
        fmt::format(
            "If those are not for sale, set filter = {{ source = {}, {} }} at the top of the shop's file.",
            in_quotes(field.name), test),
        {filtering(test.starts_with("not_") ? not_for_sale
                                            : "Take only the records with " + test.substr(test.find('[')),
                   field.name, test)}));
    doubts.back().is_statistical = !is_evident;
  }
}

}  // namespace pricefeed
