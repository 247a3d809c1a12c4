#include "mapping/plan.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "model/wording.hpp"
#include "read/source.hpp"

namespace pricefeed {
namespace {

using Rules = std::vector<const FieldRule*>;

/// The names that a feed has.
class Names {
 public:
  Names(std::span<const std::string> names, Format format) : format_(format) {
    for (const std::string& name : names) {
      keys_.insert(name_key(name));
      if (name.starts_with("g:")) {
        google_.insert(name);
      }
    }
  }

  /// The key of the name at which a source starts; empty when that cannot be told.
  std::string key_of(const std::string& source) const {
    return name_key(format_ == Format::xml && is_xpath(source) ? first_step(source) : source);
  }

  bool has(const std::string& source) const {
    const std::string key = key_of(source);
    return key.empty() ? format_ == Format::xml : keys_.contains(key);
  }

  /// Here `g:id` is a sign of Google's namespace, where `id` is not.
  bool shows(const std::string& sign) const {
    return sign.starts_with("g:") ? google_.contains(sign) : has(sign);
  }

  bool has_any(const std::vector<std::string>& sources) const {
    return std::ranges::any_of(sources, [&](const std::string& source) { return has(source); });
  }

  bool serves(const Rules& rules, Field field) const {
    return std::ranges::any_of(
        rules, [&](const FieldRule* rule) { return rule->field == field && has_any(rule->from); });
  }

  /// What the rules take from this feed.
  std::set<std::string> used_by(const Rules& rules) const {
    std::set<std::string> used;
    for (const FieldRule* rule : rules) {
      for (const std::string& source : rule->from) {
        if (has(source)) {
          used.insert(key_of(source));
        }
      }
    }
    return used;
  }

 private:
  Format format_;
  std::set<std::string> keys_;
  std::set<std::string> google_;
};

void add_unless_mapped(Rules& rules, const std::vector<FieldRule>& more) {
  const Rules earlier = rules;
  for (const FieldRule& rule : more) {
    if (std::ranges::find(earlier, rule.field, &FieldRule::field) == earlier.end()) {
      rules.push_back(&rule);
    }
  }
}

/// The shop's own rules, and the preset's for the other fields.
Rules rules_with(const Preset& preset, const MappingOptions& options, Format format) {
  Rules rules;
  add_unless_mapped(rules, options.fields);
  if (format == Format::xml) {
    add_unless_mapped(rules, preset.xml_fields);
  }
  add_unless_mapped(rules, preset.fields);
  return rules;
}

bool is_own(const FieldRule& rule, const MappingOptions& options) {
  return std::ranges::any_of(options.fields, [&](const FieldRule& own) { return &own == &rule; });
}

const Preset& preset_named(const MappingOptions& options, std::string_view name) {
  return *std::ranges::find(*options.presets, name, &Preset::name);
}

/// The presets that the settings allow and the names do not rule out, the plain one first.
std::vector<const Preset*> candidates(const MappingOptions& options, const Names& names) {
  if (!options.preset.empty()) {
    return {&preset_named(options, options.preset)};
  }
  std::vector<const Preset*> found{&preset_named(options, plain_preset)};
  for (const Preset& preset : *options.presets) {
    if (std::ranges::any_of(preset.signature, [&](const std::string& sign) { return names.shows(sign); })) {
      found.push_back(&preset);
    }
  }
  return found;
}

/// One preset tried on one feed.
class Trial {
 public:
  Trial(const Preset& preset, const MappingOptions& options, const Names& names, Format format)
      : preset_(&preset), rules_(rules_with(preset, options, format)), taken_(names.used_by(rules_)) {
    if (preset.name == plain_preset) {
      return;
    }
    // `price` and `sale_price` mean different things from one dialect to the next, so those gaps stay.
    fillers_ = rules_with(preset_named(options, plain_preset), options, format);
    std::erase_if(fillers_, [&](const FieldRule* rule) {
      return rule->field == Field::price || rule->field == Field::sale_price || is_own(*rule, options);
    });
    for (const FieldRule* rule : rules_) {
      std::ranges::transform(rule->from, std::inserter(spoken_for_, spoken_for_.end()), name_key);
    }
  }

  const Preset& preset() const { return *preset_; }

  Essentials essentials(const MappingOptions& options, const Names& names) const {
    const auto has = [&](Field field) {
      return names.serves(rules_, field) || std::ranges::any_of(fillers_, [&](const FieldRule* rule) {
               return rule->field == field && names.has_any(free_sources(*rule));
             });
    };
    return {has(Field::id), options.is_catalog ? has(Field::gtin) || has(Field::mpn) || has(Field::title)
                                               : has(Field::price)};
  }

  /// A dialect that the feed shows signs of goes before the plain names.
  auto merit(const MappingOptions& options, const Names& names) const {
    return std::tuple(essentials(options, names).rank(), preset_->name != plain_preset, taken_.size());
  }

  /// Calls `bind(rule, sources)` for each rule in the order in which they count.
  template <class Bind>
  void for_each_rule(const Bind& bind) const {
    for (const FieldRule* rule : rules_) {
      bind(*rule, rule->from);
    }
    for (const FieldRule* rule : fillers_) {
      bind(*rule, free_sources(*rule));
    }
  }

 private:
  /// A name that the dialect gives a meaning cannot also have its plain one.
  std::vector<std::string> free_sources(const FieldRule& rule) const {
    std::vector<std::string> sources = rule.from;
    std::erase_if(sources, [&](const auto& source) { return spoken_for_.contains(name_key(source)); });
    return sources;
  }

  const Preset* preset_;
  Rules rules_;
  std::set<std::string> taken_;
  std::set<std::string> spoken_for_;
  Rules fillers_;
};

Trial best_trial(const MappingOptions& options, const Names& names, Format format) {
  std::vector<Trial> trials;
  for (const Preset* preset : candidates(options, names)) {
    trials.emplace_back(*preset, options, names, format);
  }
  return *std::ranges::max_element(trials, {},
                                   [&](const Trial& trial) { return trial.merit(options, names); });
}

[[noreturn]] void refuse_missing(Field field, const MappingOptions& options, const Layout& layout) {
  const auto own = std::ranges::find(options.fields, field, &FieldRule::field);
  const std::string lack = own == options.fields.end()
                               ? fmt::format("The feed has no {} field", name_of(field))
                               : fmt::format("The feed has no field \"{}\" to take the {} from",
                                             listed(own->from), name_of(field));
  throw Refusal(
      Code::field_missing,
      fmt::format("{}. Its {} are: {}. {}", lack, layout.format == Format::csv ? "columns" : "fields",
                  listed(layout.fields, 30), info_of(Code::field_missing).fix),
      {layout.format == Format::csv ? layout.header_line : 0});
}

std::size_t position_of(std::vector<std::string>& sources, const std::string& source) {
  const auto position = static_cast<std::size_t>(std::ranges::find(sources, source) - sources.begin());
  if (position == sources.size()) {
    sources.push_back(source);
  }
  return position;
}

}  // namespace

Hash Plan::digest() const {
  Hash digest = hash_of(preset);
  for (const auto& [rule, positions] : rules) {
    digest = hash_of(name_of(rule->field), digest);
    for (const std::size_t position : positions) {
      digest = hash_of(sources[position], digest);
    }
  }
  return digest;
}

Plan make_plan(const MappingOptions& options, const Layout& layout) {
  const Names names(layout.fields, layout.format);
  const Trial trial = best_trial(options, names, layout.format);
  Plan plan{trial.preset().name};
  if (layout.fields.empty()) {
    return plan;
  }
  if (const Essentials found = trial.essentials(options, names); !found.complete()) {
    refuse_missing(!found.id ? Field::id : options.is_catalog ? Field::gtin : Field::price, options, layout);
  }

  std::set<Field> settled;
  trial.for_each_rule([&](const FieldRule& rule, const std::vector<std::string>& sources) {
    const bool own = is_own(rule, options);
    // A preset's names for the id and the price are spellings of one field: an empty price withdraws the
    // offer, and must not let another column speak instead.
    const bool takes_one = !own && !rule.join && (rule.field == Field::id || rule.field == Field::price);
    BoundRule bound{&rule};
    for (const std::string& source : sources) {
      const bool present = names.has(source);
      // XML records differ, so a name may yet turn up after the sample.
      const bool possible = present || (layout.format == Format::xml && !takes_one);
      if (possible && !settled.contains(rule.field)) {
        bound.sources.push_back(position_of(plan.sources, source));
        if (takes_one) {
          settled.insert(rule.field);
        }
      }
      if (own && !present) {
        plan.missing.push_back(source);
      }
    }
    if (!bound.sources.empty()) {
      plan.rules.push_back(std::move(bound));
    }
  });
  return plan;
}

FindEssentials essentials_finder(const MappingOptions& options) {
  return [&options](std::span<const std::string> fields, Format format) {
    const Names names(fields, format);
    return fields.empty() ? Essentials{} : best_trial(options, names, format).essentials(options, names);
  };
}

}  // namespace pricefeed
