#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "feed/mapping/pattern.hpp"
#include "model/money.hpp"

// The mapping language as data. A shop's file, a preset and an export's mapping all say it the same way.
namespace pricefeed {

/// Fields beyond the standard ones have names that start with this.
inline constexpr std::string_view extra_prefix = "extra.";
inline constexpr std::string_view variant_prefix = "variant.";

/// Exactly `numerator / denominator`.
struct Factor {
  std::int64_t numerator = 1;
  std::int64_t denominator = 1;
  int decimals = 4;  ///< To which the product is rounded.
};

struct ListAction {
  bool explode = true;  ///< Else it implodes.
  std::string delimiter;
  bool before = true;  ///< The value's conversion, or after it.
};

/// How one field gets its value.
struct FieldRule {
  enum class Type : std::uint8_t {
    automatic,
    integer,
    string,
    boolean,
    date,
    datetime,
    regex,
    mapping,
    relation_lookup
  };

  std::string name;
  std::vector<std::string> from{};  ///< The first of these sources that is not empty, or all of them joined.
  std::optional<std::string> join{};
  std::optional<std::string> constant{};
  std::optional<std::string> fallback{};
  Type type = Type::automatic;
  std::string format{};
  std::optional<Pattern> pattern{};
  std::map<std::string, std::string, std::less<>> map{};
  std::optional<std::string> unmapped{};
  std::string relation{};
  std::vector<ListAction> actions{};
  std::optional<Factor> factor{};
  std::string origin{};   ///< "file:line"
  std::string written{};  ///< As TOML, unless it only names sources.
  bool is_from_console = false;
  bool is_conversion = false;  ///< It has no source, and works on the value that the other rules give.
};

struct Condition {
  enum class Test : std::uint8_t {
    equals,
    not_equals,
    less,
    greater,
    begins_with,
    contains,
    not_contains,
    regex,
    all,
    any
  };

  Test test = Test::all;
  std::string field{};  ///< What is tested: a mapped field, or else a source.
  std::string source{};
  std::vector<std::string> texts{};  ///< The texts to compare with, case-folded. Any will do.
  std::vector<Money> numbers{};
  std::optional<Pattern> pattern{};
  std::vector<Condition> parts{};
  std::string origin{};
  std::string written{};     ///< As TOML, for one that is a table of its own.
  std::size_t position = 0;  ///< In a plan: that of its field or source.
};

/// Sets, copies or clears fields of the records that meet a condition.
struct ConditionalRule {
  struct Step {
    std::string field;
    std::string value{};       ///< Empty clears the field,
    std::string copy_from{};   ///< unless this names another.
    std::size_t position = 0;  ///< In a plan: those of the two fields.
    std::size_t copy_position = 0;
  };

  Condition when;
  std::vector<Step> steps;
  std::string origin;
};

/// Where the table for a `relation_lookup` is: a file, a stored feed, or else a list in the feed itself.
struct Relation {
  std::filesystem::path file;
  std::string feed;
  std::string record;
  std::string encoding;
  std::string key;
  std::string value;
  std::string sheet;
};

/// Lets a record take the sources that it leaves empty from another, as a variant does from its product.
struct Inheritance {
  std::string by;                     ///< The source that names the other record.
  std::vector<std::string> parents;   ///< The sources that hold that name in the other record.
  std::vector<std::string> prefixes;  ///< For each parent, what `by` has before the name: `id:` in `id:7`.
  std::vector<std::string> sources;
  std::vector<std::string> combined;  ///< Sources in which a record has the other's value beside its own.
};

struct Mapping {
  std::vector<FieldRule> fields{};  ///< Of several for one field, the first that gives a value counts.
  std::vector<FieldRule> conversions{};
  std::vector<ConditionalRule> rules{};
  std::vector<Condition> filters{};  ///< A record is taken when it meets them all.
  std::map<std::string, Relation> relations{};
  std::optional<Inheritance> inheritance{};

  /// Each of its tables as TOML, as the files wrote them.
  std::map<std::string, std::string, std::less<>> written{};
};

}  // namespace pricefeed
