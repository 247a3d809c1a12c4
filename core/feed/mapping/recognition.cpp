#include "feed/mapping/recognition.hpp"

#include <algorithm>

#include "base/language/languages.hpp"
#include "feed/mapping/field.hpp"
#include "feed/mapping/standard_names.hpp"
#include "feed/read/source_field.hpp"

namespace pricefeed {
namespace {

using PresetPointer = std::shared_ptr<const Preset>;

bool maps(const std::vector<FieldRule>& rules, const std::string& field) {
  return std::ranges::count(rules, field, &FieldRule::name) > 0;
}

/// A column's name such as `EAN / GTIN` or `Body (HTML)` only looks like an XPath.
bool is_only_a_column(const std::string& source) {
  return source.find(" / ") != std::string::npos || source.find(" (") != std::string::npos ||
         source.ends_with(')');
}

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

/// Some platforms export their header in the shop's language. This gives the preset with the feed's names in
/// the place of the English ones, or the original if no translation in the language files fits the feed.
PresetPointer localised(const PresetPointer& original, const FeedNames& names) {
  const auto known = translations_by_preset().find(original->name);
  if (known == translations_by_preset().end()) {
    return original;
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
    return original;
  }
  auto copy = std::make_shared<Preset>(*original);
  Mapping& mapping = copy->mapping;
  best.each(copy->signature, copy->ignore, mapping.fields, mapping.rules, mapping.filters,
            mapping.inheritance);
  return copy;
}

class Recogniser {
 public:
  Recogniser(const MappingOptions& options, const Layout& layout)
      : options_(options),
        layout_(layout),
        names_(layout.fields, layout.signs, layout.format, options.country),
        standard_names_(layout.fields, layout.format) {}

  Recognition recognise() const {
    struct Candidate {
      Reading reading;
      std::pair<int, std::int64_t> merit;
    };
    std::vector<Candidate> all;
    for (const PresetPointer& preset : candidates()) {
      Reading reading = reading_with(preset);
      const std::pair merit{reading.essentials.rank(), signs_shown(*preset)};
      all.push_back({std::move(reading), merit});
    }
    // Of those with as many signs, the one that understands most of the feed is taken, and the others are its
    // rivals.
    const auto best = std::ranges::max_element(all, {}, [&](const Candidate& one) {
      return std::pair(one.merit, all.size() > 1 ? meanings(one.reading).size() : 0);
    });
    Recognition recognition{best->reading};
    for (const Candidate& other : all) {
      if (&other != &*best && other.merit == best->merit && recognition.rival.empty()) {
        recognition.disputed_field = disputed_field(best->reading, other.reading);
        recognition.rival = recognition.disputed_field.empty() ? "" : other.reading.preset->name;
      }
    }
    if (options_.preset.empty() && has_another_plain_price(recognition.reading)) {
      return {recognition.reading, std::string(plain_preset), std::string(name_of(Field::price))};
    }
    return recognition;
  }

 private:
  /// The preset in the feed's language.
  PresetPointer preset_named(std::string_view name) const {
    return localised({options_.presets, &*std::ranges::find(*options_.presets, name, &Preset::name)}, names_);
  }

  std::int64_t signs_shown(const Preset& preset) const {
    return std::ranges::count_if(preset.signature, [&](const auto& sign) {
      return std::ranges::all_of(sign, [&](const std::string& name) { return names_.shows(name); });
    });
  }

  /// The presets that the feed shows signs of; else the plain one.
  std::vector<PresetPointer> candidates() const {
    if (!options_.preset.empty()) {
      return {preset_named(options_.preset)};
    }
    std::vector<PresetPointer> found;
    std::set<std::string> refined;
    for (const Preset& preset : *options_.presets) {
      if (const PresetPointer local = localised({options_.presets, &preset}, names_);
          signs_shown(*local) > 0) {
        found.push_back(local);
        refined.insert(preset.base);
      }
    }
    std::erase_if(found, [&](const PresetPointer& preset) { return refined.contains(preset->name); });
    return found.empty() ? std::vector{preset_named(plain_preset)} : found;
  }

  /// The first of the sources that the feed has; null if it has none.
  const std::string* first_present(const std::vector<std::string>& sources) const {
    const auto found = std::ranges::find_if(sources, [&](const std::string& one) { return names_.has(one); });
    return found == sources.end() ? nullptr : &*found;
  }

  bool gives(const Reading& reading, std::string_view field) const {
    return std::ranges::any_of(reading.rules, [&](const ChosenRule& chosen) {
      return chosen.rule->name == field &&
             (chosen.rule->constant || first_present(chosen.sources) != nullptr);
    });
  }

  /// A preset's names for the id and the price are spellings of one field: an empty price withdraws the
  /// offer, and must not let another column speak instead. Only a product and its nested variants may spell
  /// their ids differently.
  bool takes_one_source(const FieldRule& rule) const {
    return !rule.join && (rule.name == name_of(Field::price) ||
                          (rule.name == name_of(Field::id) && layout_.variant_path.empty()));
  }

  /// Records of XML and JSON differ, so a name may yet turn up after the first ones.
  bool takes_unseen_sources(const FieldRule& rule) const {
    return layout_.format != Format::csv && !takes_one_source(rule);
  }

  /// Adds a rule with those of its sources that the feed may have, unless the shop has its own for that
  /// field.
  void add(Reading& reading, const FieldRule& rule, std::vector<std::string> sources) const {
    if (maps(options_.own.fields, rule.name) || (takes_one_source(rule) && gives(reading, rule.name))) {
      return;
    }
    std::erase_if(sources, [&](const std::string& source) {
      return !takes_unseen_sources(rule) && !names_.has(source);
    });
    sources.resize(takes_one_source(rule) ? std::min<std::size_t>(sources.size(), 1) : sources.size());
    if (!sources.empty() || rule.constant) {
      reading.rules.push_back({&rule, std::move(sources), false});
    }
  }

  void add_preset(Reading& reading, const Preset& preset, const std::set<std::string>& spoken_for) const {
    const bool is_xml = layout_.format == Format::xml;
    for (const FieldRule& rule : is_xml ? std::span(preset.xml_fields) : std::span<const FieldRule>()) {
      add(reading, rule, without(spoken_for, rule.from));
    }
    for (const FieldRule& rule : preset.mapping.fields) {
      std::vector<std::string> sources = without(spoken_for, rule.from);
      std::erase_if(sources, [&](const std::string& source) { return is_xml && is_only_a_column(source); });
      if (!is_xml || !maps(preset.xml_fields, rule.name)) {
        add(reading, rule, std::move(sources));
      }
    }
  }

  void add_standard_names(Reading& reading, const std::set<std::string>& spoken_for) const {
    // For each standard field, a rule that takes a source as it is.
    static const auto standard_rules = [] {
      std::array<FieldRule, field_names.size()> all;
      std::ranges::transform(field_names, all.begin(), [](std::string_view name) {
        return FieldRule{.name = std::string(name), .origin = "the standard names"};
      });
      return all;
    }();
    // Platforms give a product without variants the variant id 0.
    static const FieldRule variant_id_rule{
        .name = "id", .type = FieldRule::Type::mapping, .map = {{"0", ""}}, .origin = "the standard names"};
    for (const FieldRule& rule : standard_rules) {
      const Field field = field_named(rule.name).value();
      const auto sources =
          without(spoken_for, standard_names_.sources_for(field, takes_unseen_sources(rule)));
      if (field == Field::id && !gives(reading, rule.name) && is_variant_id_better_than(sources) &&
          !spoken_for.contains(name_key(standard_names_.variant_id()))) {
        add(reading, variant_id_rule, {standard_names_.variant_id()});
        reading.rules.push_back({&rule, sources, false});
      } else {
        add(reading, rule, sources);
      }
    }
  }

  /// The rows of one product's variants all have its `product_id`.
  bool is_variant_id_better_than(const std::vector<std::string>& sources) const {
    const std::string* id = first_present(sources);
    return !standard_names_.variant_id().empty() && !maps(options_.own.fields, "id") &&
           (id == nullptr || name_key(*id) == "productid");
  }

  static std::vector<std::string> without(const std::set<std::string>& keys,
                                          std::vector<std::string> sources) {
    std::erase_if(
        sources, [&](const std::string& source) { return !keys.empty() && keys.contains(name_key(source)); });
    return sources;
  }

  /// Builds a Reading, from the rules that count most to those that count least.
  Reading reading_with(const PresetPointer& preset) const {
    Reading reading{preset};
    for (const FieldRule& rule : options_.own.fields) {
      reading.rules.push_back({&rule, rule.from, true});
    }
    add_preset(reading, *preset, {});
    // A name that the dialect gives a meaning, or that is to be ignored, does not have its standard meaning.
    std::set<std::string> spoken_for;
    const auto speak_for = [&](const std::vector<std::string>& sources) {
      std::ranges::transform(sources, std::inserter(spoken_for, spoken_for.end()), name_key);
    };
    speak_for(options_.ignore);
    speak_for(preset->ignore);
    if (preset->name != plain_preset) {
      std::ranges::for_each(preset->mapping.fields, speak_for, &FieldRule::from);
      add_preset(reading, *preset_named(plain_preset), spoken_for);
    }
    add_standard_names(reading, spoken_for);

    const auto has = [&](Field field) { return gives(reading, name_of(field)); };
    constexpr std::array supplied{Field::price,        Field::sale_price, Field::stock,
                                  Field::availability, Field::shipping,   Field::delivery_time};
    reading.essentials = {has(Field::id), options_.is_catalog
                                              ? has(Field::gtin) || has(Field::mpn) || has(Field::title)
                                          : options_.is_supplement ? std::ranges::any_of(supplied, has)
                                                                   : has(Field::price)};
    return reading;
  }

  /// The source that each field would come from first.
  std::map<std::string, std::string> meanings(const Reading& reading) const {
    std::map<std::string, std::string> by_field;
    for (const ChosenRule& chosen : reading.rules) {
      if (const std::string* source = first_present(chosen.sources)) {
        by_field.try_emplace(chosen.rule->name, name_key(*source));
      }
    }
    return by_field;
  }

  std::string disputed_field(const Reading& one, const Reading& other) const {
    const auto ours = meanings(one);
    const auto theirs = meanings(other);
    std::string disputed;
    for (const auto& [field, source] : ours) {
      const bool differs =
          std::ranges::any_of(theirs, [&, &field = field, &source = source](const auto& meaning) {
            return meaning.first == field ? meaning.second != source
                                          : meaning.second == source && !ours.contains(meaning.first);
          });
      if (differs && (disputed.empty() || field == name_of(Field::id) || field == name_of(Field::price))) {
        disputed = field;
      }
    }
    return disputed;
  }

  /// A home-made feed may share a name with a dialect. It shows by a price that the dialect knows nothing of.
  bool has_another_plain_price(const Reading& reading) const {
    const std::string price(name_of(Field::price));
    const Preset& preset = *reading.preset;
    if (preset.name == plain_preset || options_.is_catalog) {
      return false;
    }
    const std::string plain = meanings(reading_with(preset_named(plain_preset)))[price];
    const auto lists_it = [&](const std::vector<std::string>& sources) {
      return std::ranges::count(sources, plain, name_key) > 0;
    };
    return !plain.empty() && plain != meanings(reading)[price] && !lists_it(preset.ignore) &&
           std::ranges::none_of(preset.mapping.fields, [&](const FieldRule& rule) {
             return rule.name == price && lists_it(rule.from);
           });
  }

  const MappingOptions& options_;
  const Layout& layout_;
  FeedNames names_;
  StandardNames standard_names_;
};

}  // namespace

Recognition recognise(const MappingOptions& options, const Layout& layout) {
  return Recogniser(options, layout).recognise();
}

FindEssentials essentials_finder(const MappingOptions& options) {
  return [&options](std::span<const std::string> fields, Format format) {
    return fields.empty() ? IdAndPriceNames{}
                          : recognise(options, {format, {fields.begin(), fields.end()}}).reading.essentials;
  };
}

}  // namespace pricefeed
