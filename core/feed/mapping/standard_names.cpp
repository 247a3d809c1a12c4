#include "feed/mapping/standard_names.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include <re2/re2.h>

#include "base/language/word_lists.hpp"
#include "base/text/text.hpp"
#include "feed/read/source_field.hpp"
#include "model/currency.hpp"

namespace pricefeed {

/// One entry under `[fields]` in a language file.
struct StandardName {
  Field field;
  const std::string& spelling;
  const Language& language;
};

namespace {

/// Drops accents and punctuation, so that `Preis (inkl. MwSt.)` is `preis inkl mwst`. A `%` changes what a
/// name means, and a source with a `*` would stand for other names too, so both stay.
std::string letters_and_digits(std::string_view name) {
  std::string key = plain_letters(name_key(name));
  std::erase_if(
      key, [](char c) { return (c & 0x80) == 0 && !is_letter(c) && !is_digit(c) && c != '%' && c != '*'; });
  return key;
}

class Dictionary {
 public:
  Dictionary() {
    add(Field::price, "price_with_vat");
    for (const std::string_view name : field_names) {
      add(field_named(name).value(), name);
    }
    std::ranges::transform(words_in_all_languages("names", "product"), std::back_inserter(product_words_),
                           letters_and_digits);
  }

  /// Best first.
  const std::deque<StandardName>& names_of(Field field) const { return names_.at(index_of(field)); }

  const StandardName* find(std::string_view key) const {
    const auto found = by_key_.find(std::string(key));
    return found == by_key_.end() ? nullptr : found->second;
  }

  /// Finds `gtin` for `productgtin`, and `prezzo` for `prezzoprodotto`.
  const StandardName* find_beside_product(std::string_view key) const {
    for (const std::string& word : product_words_) {
      const StandardName* found = key.starts_with(word) ? find(key.substr(word.size()))
                                  : key.ends_with(word) ? find(key.substr(0, key.size() - word.size()))
                                                        : nullptr;
      if (found != nullptr) {
        return found;
      }
    }
    return nullptr;
  }

  /// Finds `preis` for `Preis in EUR` and `cena` for `Cena (zł)`.
  const StandardName* find_price_before_currency(std::string_view name) const {
    static const RE2 two_parts(R"((.+?)(?:[ _]in)?[ _,(\[]+([^ _,(\[]+?)[)\]]?)");
    std::string start;
    std::string end;
    const bool has_currency =
        RE2::FullMatch(name, two_parts, &start, &end) &&
        (is_common_currency_code(ascii_upper(end)) || !currency_sign_in_name(name).empty()) &&
        is_currency_sign(end);
    const StandardName* found = has_currency ? find(letters_and_digits(start)) : nullptr;
    return found != nullptr && found->field == Field::price ? found : nullptr;
  }

 private:
  void add(Field field, std::string_view key) {
    for (const Language& language : languages()) {
      for (const std::string& spelling : language.words("fields", key)) {
        by_key_.emplace(letters_and_digits(spelling),
                        &names_.at(index_of(field)).emplace_back(StandardName{field, spelling, language}));
      }
    }
  }

  std::array<std::deque<StandardName>, field_names.size()> names_;
  std::unordered_map<std::string, const StandardName*> by_key_;
  std::vector<std::string> product_words_;
};

const Dictionary& dictionary() {
  static const Dictionary all;
  return all;
}

}  // namespace

StandardNames::StandardNames(std::span<const std::string> names, Format format)
    : languages_{&languages().front()} {
  static const Phrases variant_ids("names", {"variant_id"});
  for (const std::string& name : names) {
    const std::string key = letters_and_digits(name);
    const StandardName* standard = dictionary().find(key);
    const bool is_exact = standard != nullptr;
    if (is_exact && name_key(standard->spelling) == name_key(name)) {
      found_.push_back({standard, standard->spelling, true});
    } else if (format != Format::json || name.find('.') == std::string::npos) {  // Else the dot is a path's.
      standard = is_exact ? standard : dictionary().find_beside_product(key);
      standard = standard != nullptr ? standard : dictionary().find_price_before_currency(name);
      if (standard != nullptr) {
        found_.push_back({standard, name, is_exact});
      }
    }
    variant_id_ = variant_id_.empty() && variant_ids.contains(name) ? name : variant_id_;
  }
  std::ranges::transform(found_, std::back_inserter(languages_),
                         [](const Found& one) { return &one.standard->language; });
}

std::vector<std::string> StandardNames::sources_for(Field field, bool with_unseen) const {
  std::vector<std::string> sources;
  const auto add = [&](const std::string& source) {
    if (std::ranges::count(sources, source) == 0) {
      sources.push_back(source);
    }
  };
  for (const bool wants_exact : {true, false}) {
    for (const StandardName& standard : dictionary().names_of(field)) {
      for (const Found& one : found_) {
        if (one.standard == &standard && one.is_exact == wants_exact) {
          add(one.source);
        }
      }
      if (wants_exact && with_unseen && std::ranges::count(languages_, &standard.language) > 0) {
        add(standard.spelling);
      }
    }
  }
  return sources;
}

}  // namespace pricefeed
