#include "inspect/likely_cause.hpp"

#include <algorithm>
#include <cmath>

#include <re2/re2.h>

#include "language/languages.hpp"
#include "language/word_lists.hpp"
#include "match/title.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {

namespace {

/// A regex for any of the words under that key of `[titles]`.
std::string any_title_word(std::string_view key) {
  return joined(words_in_all_languages("titles", key), "|", [](const std::string& word) {
    static const RE2 star(R"(\\\*)");
    static const RE2 space(R"(\\ )");
    std::string pattern = RE2::QuoteMeta(word);
    RE2::GlobalReplace(&pattern, star,
                       R"([^[:space:][:punct:]]*)");  // A class of all letters would be too large.
    RE2::GlobalReplace(&pattern, space, "[ -]?");
    return pattern;
  });
}

/// The 6 in "6-pack", "6 x 330 ml" or "set of 6"; 1 when the title names no number of pieces.
std::int64_t pieces_in(const std::string& title) {
  static const RE2 pack(fmt::format(
      R"(\b(\d{{1,4}})[ -]?(?:{})(?:\PL|$)|\b(\d{{1,4}}) ?x(?:\s|\d+ ?[a-z]{{1,2}}\b)|(?:^|\PL)(?:{}) (\d{{1,4}})\b)",
      any_title_word("pieces"), any_title_word("pack_of")));
  std::string before_word;
  std::string before_times;
  std::string after_word;
  RE2::PartialMatch(plain_letters(title), pack, &before_word, &before_times, &after_word);
  return std::max<std::int64_t>(1, parse_integer(before_word + before_times + after_word).value_or(1));
}

/// A word of the offer's title that names an accessory, and that the product's title lacks.
std::string accessory_in(const std::string& title, const std::string& product_title) {
  static const RE2 accessory(any_title_word("accessory") + "|" + any_title_word("maybe_accessory"));
  const std::string known = plain_letters(product_title);
  for (const std::string& word : words_of(plain_letters(title))) {
    if (RE2::FullMatch(word, accessory) && known.find(word) == std::string::npos) {
      return word;
    }
  }
  return "";
}

std::optional<LikelyCause> cause_in_title(const Offer& offer, const Offer& product, double ratio) {
  const std::int64_t pieces = pieces_in(offer.title);
  const std::int64_t expected = pieces_in(product.title);
  if (pieces != expected && (pieces > expected) == (ratio > 1)) {
    return LikelyCause{
        "multipack",
        fmt::format("It may be a multipack or a part of one: its title has {}, and the product's has {}.",
                    counted(pieces, "piece"), expected)};
  }
  if (const std::string word = ratio < 1 ? accessory_in(offer.title, product.title) : ""; !word.empty()) {
    return LikelyCause{
        "accessory", fmt::format(R"(It may be an accessory with a wrong GTIN: its title says "{}".)", word)};
  }
  if (!offer.title.empty() && !product.title.empty() &&
      !is_same_article({"", offer.title, ""}, {"", product.title, ""})) {
    return LikelyCause{"other_article",
                       fmt::format(R"(It may be another article with a wrong GTIN: the product is "{}".)",
                                   printable(product.title))};
  }
  return std::nullopt;
}

}  // namespace

LikelyCause likely_cause(const Offer& offer, Money price, Money expected, const Offer* product) {
  const double ratio =
      static_cast<double>(price.e4) / static_cast<double>(std::max<std::int64_t>(expected.e4, 1));
  const double places = std::round(std::log10(ratio));
  const bool is_shifted = places != 0 && std::abs(std::log10(ratio) - places) < std::log10(1.35);
  const auto by_title = product != nullptr ? cause_in_title(offer, *product, ratio) : std::nullopt;
  // Titles differ for many reasons, so a price that is right but for its decimal mark says more.
  if (by_title && (!is_shifted || by_title->code != "other_article" ||
                   std::abs(std::log10(ratio) - places) > std::log10(1.1))) {
    return *by_title;
  }
  if (!is_shifted) {
    return {};
  }
  const std::string mended =
      to_string(Money{std::llround(static_cast<double>(price.e4) / std::pow(10, places))});
  return places == 2
             ? LikelyCause{"cents", fmt::format("It may be in cents, and mean {}.", mended)}
             : LikelyCause{"decimal_mark",
                           fmt::format("Its decimal mark may have moved, so that it means {}.", mended)};
}

}  // namespace pricefeed
