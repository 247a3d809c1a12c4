#include "mapping/recognition.hpp"

#include <algorithm>

#include "mapping/field.hpp"
#include "mapping/standard_names.hpp"
#include "mapping/translated_preset.hpp"
#include "read/source_field.hpp"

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

/// For each standard field, a rule that takes a source as it is.
const std::vector<FieldRule>& standard_rules() {
  static const auto rules = [] {
    std::vector<FieldRule> all;
    all.reserve(field_names.size());
    for (const std::string_view name : field_names) {
      all.push_back({.name = std::string(name), .origin = "the standard names"});
    }
    return all;
  }();
  return rules;
}

/// Platforms give a product without variants the variant id 0.
const FieldRule& variant_id_rule() {
  static const FieldRule rule{
      .name = "id", .type = FieldRule::Type::mapping, .map = {{"0", ""}}, .origin = "the standard names"};
  return rule;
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
  PresetPointer localised(const Preset& preset) const {
    const PresetPointer translated = translated_for(names_, preset);
    return translated ? translated : PresetPointer(options_.presets, &preset);
  }

  PresetPointer preset_named(std::string_view name) const {
    return localised(*std::ranges::find(*options_.presets, name, &Preset::name));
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
      if (const PresetPointer local = localised(preset); signs_shown(*local) > 0) {
        found.push_back(local);
        refined.insert(preset.base);
      }
    }
    std::erase_if(found, [&](const PresetPointer& preset) { return refined.contains(preset->name); });
    return found.empty() ? std::vector{preset_named(plain_preset)} : found;
  }

  bool gives(const Reading& reading, std::string_view field) const {
    return std::ranges::any_of(reading.rules, [&](const ChosenRule& chosen) {
      return chosen.rule->name == field &&
             (chosen.rule->constant ||
              std::ranges::any_of(chosen.sources, [&](const auto& source) { return names_.has(source); }));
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
    for (const FieldRule& rule : standard_rules()) {
      const Field field = field_named(rule.name).value();
      const auto sources =
          without(spoken_for, standard_names_.sources_for(field, takes_unseen_sources(rule)));
      if (field == Field::id && !gives(reading, rule.name) && is_variant_id_better_than(sources) &&
          !spoken_for.contains(name_key(standard_names_.variant_id()))) {
        add(reading, variant_id_rule(), {standard_names_.variant_id()});
        reading.rules.push_back({&rule, sources, false});
      } else {
        add(reading, rule, sources);
      }
    }
  }

  /// The rows of one product's variants all have its `product_id`.
  bool is_variant_id_better_than(const std::vector<std::string>& sources) const {
    const auto id =
        std::ranges::find_if(sources, [&](const std::string& source) { return names_.has(source); });
    return !standard_names_.variant_id().empty() && !maps(options_.own.fields, "id") &&
           (id == sources.end() || name_key(*id) == "productid");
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
      const auto source =
          std::ranges::find_if(chosen.sources, [&](const std::string& one) { return names_.has(one); });
      if (source != chosen.sources.end()) {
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
    return fields.empty() ? Essentials{}
                          : recognise(options, {format, {fields.begin(), fields.end()}}).reading.essentials;
  };
}

}  // namespace pricefeed
