#include "operate/onboard/field_census.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/text/text.hpp"
#include "feed/doubt/survey_sample.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "feed/read/source_field.hpp"
#include "model/gtin.hpp"

namespace pricefeed {
namespace {

void count_kind(SourceField& field, std::string_view value) {
  const auto count = [](std::int64_t& counter, bool holds) { counter += holds ? 1 : 0; };
  const bool is_link = value.starts_with("http://") || value.starts_with("https://");
  count(field.links, is_link);
  if (is_link || value.size() > 200) {
    return;
  }
  const auto amount = amount_near(value, {});
  if (amount && amount->e4 > 0) {
    field.prices.add(value, *amount);
  }
  count(field.amounts, amount.has_value());
  count(field.with_cents, amount && !parse_integer(value));
  count(field.gtins, Gtin::parse(value).has_value());
  count(field.counts, parse_integer(value).has_value());
  count(field.phrases,
        !amount && std::ranges::any_of(value, [](char c) { return is_letter(c) || (c & 0x80) != 0; }));
  count(field.availabilities, !amount && !availability_of(value).empty());
}

void note_mapping(SourceField& field, std::string_view value, const Record& record, const Plan& plan) {
  bool is_read = false;
  for (std::size_t source = 0; source < plan.sources.size() && (field.filled == 1 || field.mapped_to.empty());
       ++source) {
    if (!gave_value(source, value, record) && !is_named_by(plan.sources[source], field.name)) {
      continue;
    }
    is_read = true;
    for (const BoundRule& bound : plan.rules) {
      if (std::ranges::count(bound.sources, source) > 0 &&
          std::ranges::count(field.mapped_to, bound.rule->name) == 0) {
        field.mapped_to.push_back(bound.rule->name);
      }
    }
  }
  if (is_read && field.mapped_to.empty()) {
    field.mapped_to.emplace_back("(conditions)");
  }
}

}  // namespace

void count_fields(Reader& reader, const Layout& layout, const Plan* plan, std::int64_t most_records,
                  std::vector<SourceField>& fields, std::int64_t& records) {
  constexpr std::size_t most_fields = 500;
  struct Tally {
    std::size_t position;
    std::int64_t last_record = -1;
    std::unordered_set<Hash> values{};
  };
  std::map<std::string, Tally, std::less<>> tallies;
  const auto columns =
      layout.format == Format::csv ? numbered_columns(layout.fields) : std::vector<std::string>();
  for (const Record* record = nullptr; records < most_records && (record = reader.next()) != nullptr;
       ++records) {
    std::size_t column = 0;
    reader.for_each_field([&](std::string_view written, std::string_view text) {
      const bool is_column = column < columns.size() && layout.fields[column] == written;
      const std::string_view name = is_column ? std::string_view(columns[column]) : written;
      ++column;
      auto known = tallies.find(name);
      if (known == tallies.end() && tallies.size() < most_fields) {
        known = tallies.emplace(name, Tally{fields.size()}).first;
        fields.push_back({std::string(name)});
      }
      const std::string_view value = trim(text);
      if (known == tallies.end() || value.empty()) {
        return;
      }
      Tally& tally = known->second;
      SourceField& field = fields[tally.position];
      if (std::exchange(tally.last_record, records) == records) {
        field.is_unique = false;
        return;
      }
      field.is_unique = tally.values.insert(hash_of(value)).second && field.is_unique;
      field.different = std::ssize(tally.values);
      field.sample = field.sample.empty() ? value : field.sample;
      if (++field.filled <= 100 && plan != nullptr) {
        note_mapping(field, value, *record, *plan);
      }
      if (field.mapped_to.empty()) {
        count_kind(field, value);
      }
    });
  }
}

}  // namespace pricefeed
