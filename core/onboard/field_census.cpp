#include "onboard/field_census.hpp"

#include <algorithm>
#include <utility>

#include "doubt/survey.hpp"
#include "mapping/vocabulary.hpp"
#include "model/gtin.hpp"
#include "text/text.hpp"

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

}  // namespace

void FieldCensus::add(Reader& reader, const Record& record) {
  constexpr std::size_t most_fields = 500;
  ++records_;
  reader.for_each_field([&](std::string_view name, std::string_view text) {
    auto known = tallies_.find(name);
    if (known == tallies_.end() && tallies_.size() < most_fields) {
      known = tallies_.emplace(name, Tally{fields_.size()}).first;
      fields_.push_back({std::string(name)});
    }
    if (known != tallies_.end()) {
      count(known->second, trim(text), record);
    }
  });
}

void FieldCensus::count(Tally& tally, std::string_view value, const Record& record) {
  SourceField& field = fields_[tally.position];
  if (value.empty()) {
    return;
  }
  if (std::exchange(tally.last_record, records_) == records_) {
    field.is_unique = false;
    return;
  }
  field.is_unique = tally.values.insert(hash_of(value)).second && field.is_unique;
  field.different = std::ssize(tally.values);
  field.sample = field.sample.empty() ? value : field.sample;
  if (++field.filled <= 100 && plan_ != nullptr) {
    note_mapping(field, value, record);
  }
  if (field.mapped_to.empty()) {
    count_kind(field, value);
  }
}

void FieldCensus::note_mapping(SourceField& field, std::string_view value, const Record& record) const {
  bool is_read = false;
  for (std::size_t source = 0;
       source < plan_->sources.size() && (field.filled == 1 || field.mapped_to.empty()); ++source) {
    if (!gave_value(source, value, record) && !is_named_by(plan_->sources[source], field.name)) {
      continue;
    }
    is_read = true;
    for (const BoundRule& bound : plan_->rules) {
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

}  // namespace pricefeed
