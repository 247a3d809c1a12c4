#include "mapping/recognition.hpp"

#include <algorithm>
#include <set>

#include "mapping/field.hpp"
#include "read/source_field.hpp"

namespace pricefeed {
namespace {

const Preset& preset_named(const MappingOptions& options, std::string_view name) {
  return *std::ranges::find(*options.presets, name, &Preset::name);
}

bool maps(const std::vector<FieldRule>& rules, const std::string& field) {
  return std::ranges::count(rules, field, &FieldRule::name) > 0;
}

bool gives(const Reading& reading, Field field, const FeedNames& names) {
  return std::ranges::any_of(reading.rules, [&](const ChosenRule& chosen) {
    return chosen.rule->name == name_of(field) &&
           (chosen.rule->constant ||
            std::ranges::any_of(chosen.sources, [&](const auto& source) { return names.has(source); }));
  });
}

/// A column's name such as `EAN / GTIN` or `Body (HTML)` only looks like an XPath.
bool is_only_a_column(const std::string& source) {
  return source.find(" / ") != std::string::npos || source.find(" (") != std::string::npos ||
         source.ends_with(')');
}

/// Adds a preset's rules, except for the shop's own fields and the names that are `spoken_for`.
void add_preset(Reading& reading, const Preset& preset, const std::set<std::string>& spoken_for,
                const MappingOptions& options, const FeedNames& names) {
  const bool is_xml = names.format() == Format::xml;
  const auto add = [&](const FieldRule& rule, bool is_for_xml) {
    // A preset's names for the id and the price are spellings of one field: an empty price withdraws the
    // offer, and must not let another column speak instead.
    const bool takes_one =
        !rule.join && (rule.name == name_of(Field::id) || rule.name == name_of(Field::price));
    if (maps(options.own.fields, rule.name) ||
        (takes_one && gives(reading, *field_named(rule.name), names))) {
      return;
    }
    ChosenRule chosen{&rule, {}, false};
    for (const std::string& source : rule.from) {
      if ((takes_one && !chosen.sources.empty()) || (is_xml && !is_for_xml && is_only_a_column(source)) ||
          (!spoken_for.empty() && spoken_for.contains(name_key(source)))) {
        continue;
      }
      // Records of XML and JSON differ, so a name may yet turn up after the sample.
      if (names.has(source) || (names.format() != Format::csv && !takes_one)) {
        chosen.sources.push_back(source);
      }
    }
    if (!chosen.sources.empty() || rule.constant) {
      reading.rules.push_back(std::move(chosen));
    }
  };
  for (const FieldRule& rule : is_xml ? std::span(preset.xml_fields) : std::span<const FieldRule>()) {
    add(rule, true);
  }
  for (const FieldRule& rule : preset.mapping.fields) {
    if (!is_xml || !maps(preset.xml_fields, rule.name)) {
      add(rule, false);
    }
  }
}

/// Builds a Reading, from the rules that count most to those that count least.
Reading reading_with(const Preset& preset, const MappingOptions& options, const FeedNames& names) {
  Reading reading{&preset};
  for (const FieldRule& rule : options.own.fields) {
    reading.rules.push_back({&rule, rule.from, true});
  }
  add_preset(reading, preset, {}, options, names);
  if (preset.name != plain_preset) {
    // A name that the dialect gives a meaning cannot also have its plain one.
    std::set<std::string> spoken_for;
    std::ranges::transform(preset.ignore, std::inserter(spoken_for, spoken_for.end()), name_key);
    for (const FieldRule& rule : preset.mapping.fields) {
      std::ranges::transform(rule.from, std::inserter(spoken_for, spoken_for.end()), name_key);
    }
    add_preset(reading, preset_named(options, plain_preset), spoken_for, options, names);
  }
  const auto has = [&](Field field) { return gives(reading, field, names); };
  reading.essentials = {
      has(Field::id),
      options.is_catalog ? has(Field::gtin) || has(Field::mpn) || has(Field::title)
      : options.is_supplement
          ? std::ranges::any_of(std::array{Field::price, Field::sale_price, Field::stock, Field::availability,
                                           Field::shipping, Field::delivery_time},
                                has)
          : has(Field::price)};
  return reading;
}

std::int64_t signs_shown(const Preset& preset, const FeedNames& names) {
  return std::ranges::count_if(preset.signature, [&](const auto& sign) {
    return std::ranges::all_of(sign, [&](const std::string& name) { return names.shows(name); });
  });
}

/// The presets that the feed shows signs of; else the plain one.
std::vector<const Preset*> candidates(const MappingOptions& options, const FeedNames& names) {
  if (!options.preset.empty()) {
    return {&preset_named(options, options.preset)};
  }
  std::vector<const Preset*> found;
  std::set<std::string> refined;
  for (const Preset& preset : *options.presets) {
    if (signs_shown(preset, names) > 0) {
      found.push_back(&preset);
      refined.insert(preset.base);
    }
  }
  std::erase_if(found, [&](const Preset* preset) { return refined.contains(preset->name); });
  return found.empty() ? std::vector{&preset_named(options, plain_preset)} : found;
}

/// The source that each field would come from first.
std::map<std::string, std::string> meanings(const Reading& reading, const FeedNames& names) {
  std::map<std::string, std::string> by_field;
  for (const ChosenRule& chosen : reading.rules) {
    const auto source =
        std::ranges::find_if(chosen.sources, [&](const std::string& one) { return names.has(one); });
    if (source != chosen.sources.end()) {
      by_field.try_emplace(chosen.rule->name, name_key(*source));
    }
  }
  return by_field;
}

std::string disputed_field(const Reading& one, const Reading& other, const FeedNames& names) {
  const auto ours = meanings(one, names);
  const auto theirs = meanings(other, names);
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
bool has_another_plain_price(const MappingOptions& options, const FeedNames& names, const Reading& reading) {
  const std::string price(name_of(Field::price));
  const Preset& preset = *reading.preset;
  if (preset.name == plain_preset || options.is_catalog) {
    return false;
  }
  const std::string plain =
      meanings(reading_with(preset_named(options, plain_preset), options, names), names)[price];
  const auto lists_it = [&](const std::vector<std::string>& sources) {
    return std::ranges::count(sources, plain, name_key) > 0;
  };
  return !plain.empty() && plain != meanings(reading, names)[price] && !lists_it(preset.ignore) &&
         std::ranges::none_of(preset.mapping.fields, [&](const FieldRule& rule) {
           return rule.name == price && lists_it(rule.from);
         });
}

}  // namespace

Recognition recognise(const MappingOptions& options, const FeedNames& names) {
  struct Candidate {
    Reading reading;
    std::pair<int, std::int64_t> merit;
  };
  std::vector<Candidate> all;
  for (const Preset* preset : candidates(options, names)) {
    Reading reading = reading_with(*preset, options, names);
    const std::pair merit{reading.essentials.rank(), signs_shown(*preset, names)};
    all.push_back({std::move(reading), merit});
  }
  // Of those with as many signs, the one that understands most of the feed is taken, and the others are its
  // rivals.
  const auto best = std::ranges::max_element(all, {}, [&](const Candidate& one) {
    return std::pair(one.merit, all.size() > 1 ? meanings(one.reading, names).size() : 0);
  });
  Recognition recognition{best->reading};
  for (const Candidate& other : all) {
    if (&other != &*best && other.merit == best->merit && recognition.rival.empty()) {
      recognition.disputed_field = disputed_field(best->reading, other.reading, names);
      recognition.rival = recognition.disputed_field.empty() ? "" : other.reading.preset->name;
    }
  }
  if (options.preset.empty() && has_another_plain_price(options, names, recognition.reading)) {
    return {recognition.reading, std::string(plain_preset), std::string(name_of(Field::price))};
  }
  return recognition;
}

FindEssentials essentials_finder(const MappingOptions& options) {
  return [&options](std::span<const std::string> fields, Format format) {
    return fields.empty()
               ? Essentials{}
               : recognise(options, FeedNames(fields, {}, format, options.country)).reading.essentials;
  };
}

}  // namespace pricefeed
