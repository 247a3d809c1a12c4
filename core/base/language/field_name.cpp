#include "base/language/field_name.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/language/word_lists.hpp"
#include "base/text/text.hpp"

namespace pricefeed {
namespace {

/// The keys under `[stems]`, in the order of Hint.
constexpr auto hint_keys = std::to_array<std::string_view>(
    {"price", "gross", "net", "retail", "sale", "other_price", "no_money", "tax", "minor_unit", "price_unit",
     "currency", "code", "title", "stock", "picture", "end", "counter"});

const Stems& on_switch_stems() {
  static const Stems stems("on_switch");
  return stems;
}

const Stems& off_switch_stems() {
  static const Stems stems("off_switch");
  return stems;
}

/// True if each word is a form of one of the stems, or a filler such as `is` or `product`.
bool has_only(const Stems& stems, const std::vector<std::string>& words) {
  static const Phrases fillers("names", {"switch_filler"});
  const auto is_stem = [&](const std::string& word) { return stems.has_inflection(word); };
  return std::ranges::any_of(words, is_stem) && std::ranges::all_of(words, [&](const std::string& word) {
           return is_stem(word) || fillers.contains(word);
         });
}

/// The part of a source that says what it holds: `Status` in `param[@name='Status']`, in
/// `meta[key='Status']/value` and in `meta[Status]`, but `code` in `param[@name='Status']/@code`.
std::string telling_part_of(std::string_view source) {
  static const RE2 labelled(R"(\]/@(\w+)$|\[@?\w+='([^']*)'\][^[@]*$|[a-z]\[([a-zA-Z_][^[]{3,})\]$)");
  std::string attribute;
  std::string in_xml;
  std::string in_json;
  const bool is_labelled = RE2::PartialMatch(source, labelled, &attribute, &in_xml, &in_json);
  return attribute == "value" ? telling_part_of(source.substr(0, source.rfind('/')))
         : is_labelled        ? attribute + in_xml + in_json
                              : std::string(source);
}

}  // namespace

FieldName::FieldName(std::string_view name) : words_(words_of(telling_part_of(name))) {
  static const std::vector<Stems> stems_by_hint(hint_keys.begin(), hint_keys.end());
  const std::string text = fmt::format("_{}_", fmt::join(words_, "_"));
  for (std::size_t hint = 0; hint < stems_by_hint.size(); ++hint) {
    hints_ |= stems_by_hint[hint].found_in(text) ? 1U << hint : 0;
  }
}

bool FieldName::is_on_switch() const {
  static const Phrases for_sale("names", {"for_sale"});
  return !is_off_switch() &&
         (has_only(on_switch_stems(), words_) || for_sale.contains(fmt::format("{}", fmt::join(words_, ""))));
}

bool FieldName::is_off_switch() const {
  static const Stems not_for_sale("not_for_sale");
  return has_only(off_switch_stems(), words_) ||
         not_for_sale.found_in(fmt::format("_{}_", fmt::join(words_, "_")));
}

bool says_not_for_sale(std::string_view value) {
  static const Stems not_for_sale("not_for_sale");
  static const Stems sold_out("sold_out");
  const auto words = words_of(value);
  return (words.size() == 1 && off_switch_stems().has_inflection(words.front()) &&
          !sold_out.found_in(underscored(value))) ||
         not_for_sale.found_in(underscored(value));
}

bool says_for_sale(std::string_view value) {
  static const Phrases for_sale("values", {"for_sale"});
  return words_of(value).size() == 1 && !says_not_for_sale(value) &&
         (on_switch_stems().found_in(underscored(value)) || for_sale.contains(value));
}

bool says_without_vat(std::string_view text) {
  static const RE2 price_list("(?i)price[ -]?list|listino|catalog|katalog");
  static const Stems tax("tax");
  std::string remark(shortened(text, 200));
  RE2::GlobalReplace(&remark, price_list, "price");
  const auto says_so = [&](const FieldName& phrase) {
    return !phrase.suggests(Hint::gross) && !phrase.suggests(Hint::other_price) &&
           ((phrase.is_about_prices() && phrase.suggests(Hint::net)) ||
            (text.starts_with('+') && phrase.suggests(Hint::tax)) ||
            phrase.words() == std::vector<std::string>{"alv", "0"});  // As Finnish shops mark net prices.
  };
  // What follows the tax's name does not take it back, as in "excl. VAT and shipping".
  const FieldName whole(remark);
  std::span<const std::string> start = whole.words();
  while (!start.empty() && tax.found_in(fmt::format("_{}_", fmt::join(start.first(start.size() - 1), "_")))) {
    start = start.first(start.size() - 1);
  }
  return says_so(whole) ||
         (!whole.suggests(Hint::gross) && says_so(FieldName(fmt::format("{}", fmt::join(start, " ")))));
}

bool names_gross_price(std::string_view name) {
  const FieldName meaning(name);
  return meaning.suggests(Hint::gross) && !meaning.suggests(Hint::net) &&
         !meaning.suggests(Hint::other_price);
}

bool may_name_the_price(const FieldName& name) {
  return name.suggests(Hint::price) && !name.suggests(Hint::other_price) && !name.suggests(Hint::no_money);
}

}  // namespace pricefeed
