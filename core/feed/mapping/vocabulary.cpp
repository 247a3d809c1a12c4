#include "feed/mapping/vocabulary.hpp"

#include <algorithm>

#include "base/language/word_lists.hpp"
#include "base/text/text.hpp"
#include "feed/mapping/amount.hpp"

namespace pricefeed {
namespace {

std::string_view without_schema_url(std::string_view text) {
  return text.starts_with("http") ? text.substr(text.rfind('/') + 1) : text;
}

std::string_view availability_of_count(const Amount& count) {
  if (!count.after.empty() && count.after != "+") {
    return "";
  }
  if (count.before.empty() || count.before == ">") {
    return count.value.e4 > 0 || !count.before.empty() ? "in_stock" : "out_of_stock";
  }
  return count.before == "-" ? "out_of_stock" : "";
}

}  // namespace

std::string_view availability_of(std::string_view text) {
  static const Phrases phrases("values", {"in_stock", "out_of_stock", "preorder", "backorder"});
  // "Auf Lager, Lieferzeit 2-4 Werktage": the first clause says it.
  const std::string_view words = without_schema_url(text);
  const std::string_view clause(words.begin(), std::ranges::find_if(words, [](char c) {
                                  return c == ',' || c == ';' || c == '(' || c == '.' || c == '!';
                                }));
  if (std::ranges::none_of(clause, is_digit)) {
    const std::string_view meaning = phrases.meaning_of(clause);
    const std::string_view truth = meaning.empty() ? truth_of(clause) : "";
    return truth.empty() ? meaning : truth == "true" ? "in_stock" : "out_of_stock";
  }
  const auto count = parse_amount(text);
  return count ? availability_of_count(*count) : "";
}

std::string_view condition_of(std::string_view text) {
  static const Phrases phrases("values", {"new", "used", "refurbished"});
  return phrases.meaning_of(without_schema_url(text));
}

std::string_view truth_of(std::string_view text) {
  static const Phrases phrases("values", {"true", "false"});
  return text.starts_with('-') ? "" : phrases.meaning_of(text);
}

bool means_total(std::string_view text) {
  static const Phrases totals("values", {"total"});
  // Such as "Subtotal Kitchen" and "Garden Total". With a digit it may be an article, as "Total 5W30" is.
  const bool has_words = text.find(' ') != std::string_view::npos && std::ranges::none_of(text, is_digit);
  return totals.contains(text.substr(0, text.find(':'))) ||
         (has_words && (totals.contains(text.substr(0, text.find(' '))) ||
                        totals.contains(text.substr(text.rfind(' ') + 1))));
}

bool means_free(std::string_view text) {
  static const Phrases phrases("values", {"free"});
  return phrases.contains(text);
}

bool means_pickup(std::string_view service) {
  static const Stems stems("pickup");
  return !service.empty() && stems.found_in(underscored(service));
}

}  // namespace pricefeed
