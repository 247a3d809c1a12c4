#include "mapping/translated_preset.hpp"

#include <algorithm>

#include "language/languages.hpp"
#include "read/source_field.hpp"

namespace pricefeed {
namespace {

struct Translation {
  std::string english;
  std::string local;
  std::string local_key;
};

/// For each preset that the language files have a table for: the translations, language by language.
const auto& translations_by_preset() {
  static const auto all = [] {
    std::map<std::string, std::vector<std::vector<Translation>>> by_preset;
    for (const Language& language : languages()) {
      for (const auto& [name, table] : language.tables) {
        if (name.starts_with("preset-")) {
          auto& translations = by_preset[name.substr(name.find('-') + 1)].emplace_back();
          for (const auto& [english, spellings] : table) {
            for (const std::string& local : spellings) {
              translations.push_back({english, local, name_key(local)});
            }
          }
        }
      }
    }
    return by_preset;
  }();
  return all;
}

class Translator {
 public:
  std::map<std::string, std::string> local_by_english;

  void operator()(std::string& source) const {
    if (const auto found = local_by_english.find(source); found != local_by_english.end()) {
      source = found->second;
    }
  }
  void operator()(FieldRule& rule) const { (*this)(rule.from); }
  void operator()(ConditionalRule& rule) const { (*this)(rule.when); }
  void operator()(Condition& condition) const { each(condition.source, condition.parts); }
  void operator()(std::optional<Inheritance>& inheritance) const {
    if (inheritance) {
      each(inheritance->by, inheritance->parents, inheritance->sources, inheritance->combined);
    }
  }
  template <class Item>
  void operator()(std::vector<Item>& items) const {
    std::ranges::for_each(items, std::cref(*this));
  }
  void each(auto&... parts) const { ((*this)(parts), ...); }
};

}  // namespace

std::shared_ptr<const Preset> translated_for(const FeedNames& names, const Preset& preset) {
  const auto known = translations_by_preset().find(preset.name);
  if (known == translations_by_preset().end()) {
    return nullptr;
  }
  Translator best;
  for (const std::vector<Translation>& language : known->second) {
    Translator translator;
    for (const auto& [english, local, local_key] : language) {
      if (names.has_key(local_key) && !names.has(english)) {
        translator.local_by_english.emplace(english, local);
      }
    }
    if (translator.local_by_english.size() > best.local_by_english.size()) {
      best = std::move(translator);
    }
  }
  // A home-made feed may have the words for name, price and stock too.
  constexpr std::size_t least_names = 5;
  if (best.local_by_english.size() < least_names) {
    return nullptr;
  }
  auto copy = std::make_shared<Preset>(preset);
  Mapping& mapping = copy->mapping;
  best.each(copy->signature, copy->ignore, mapping.fields, mapping.rules, mapping.filters,
            mapping.inheritance);
  return copy;
}

}  // namespace pricefeed
