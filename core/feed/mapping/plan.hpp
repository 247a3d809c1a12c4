#pragma once

#include <map>
#include <string>
#include <vector>

#include "feed/mapping/field.hpp"
#include "feed/mapping/options.hpp"
#include "feed/read/layout.hpp"
#include "feed/read/parser.hpp"
#include "model/report.hpp"

namespace pricefeed {

struct BoundRule {
  const FieldRule* rule;
  std::size_t field;                 ///< Its position in the plan's `fields`,
  std::vector<std::size_t> sources;  ///< and theirs in `sources`, which is also that in a Record.
  bool is_own = false;               ///< The shop's, and not a preset's.
  const Factor* factor = nullptr;    ///< That of a conversion.
};

/// Who says what currency a price is in when its record does not.
enum class CurrencySource : std::uint8_t { feed, shop, dialect, site, nobody };

/// A mapping applied to one feed. It refers to the settings that it was made from.
struct Plan {
  std::string preset{};
  std::string currency{};
  CurrencySource currency_source = CurrencySource::nobody;
  std::string preferred_currency{};  ///< Of several rows with one id, the row in this currency counts.
  std::shared_ptr<const Preset> dialect{};

  /// The order of the parts in a shipping rate, for each column whose header states one.
  std::vector<std::vector<std::string>> shipping_orders{};
  std::vector<std::string> fields{};  ///< For an import, the standard ones come first.
  std::vector<std::string> sources{};
  std::vector<BoundRule> rules{};
  std::vector<ConditionalRule> conditional_rules{};
  std::vector<Condition> filters{};
  std::map<std::string, const Relation*> relations{};  ///< Those that its rules use.
  const Inheritance* inheritance = nullptr;
  std::size_t parent_source = 0;  ///< The position of the inheritance's `by`.

  /// The positions of the sources that the shop's filter tests, and that are named like a switch.
  std::vector<std::size_t> switches{};
  /// About the feed as a whole.
  std::vector<Warning> warnings{};

  /// Whether a rule may give that field a value.
  bool gives(Field field) const;
  bool has_own_rule(Field field) const;

  /// The positions of all sources that the field may come from, best first.
  std::vector<std::size_t> sources_of(Field field) const;
  /// The field's first source as the feed writes it; empty if the feed shows none of them.
  std::string name_in(const Layout& layout, Field field) const;
  /// The name that the price is read from, even if that is a path.
  std::string price_name_in(const Layout& layout) const;

  /// What a reader has to be asked for.
  Selection selection(const std::string& country) const;

  /// Covers the choices made, which may depend on records other than the one being read.
  Hash digest() const;
};

/// Recognises the preset and binds the rules. Throws a Refusal when the id or the price is missing or in
/// doubt. `online_currencies` are those that the shop's offers have now.
Plan make_plan(const MappingOptions& options, const Layout& layout,
               const std::vector<std::string>& online_currencies = {});

/// Makes the plan of a mapping that stands alone, with no standard fields and no preset.
Plan make_plan(const Mapping& mapping);

}  // namespace pricefeed
