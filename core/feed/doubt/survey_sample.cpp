#include "feed/doubt/survey_sample.hpp"

#include <algorithm>
#include <functional>

#include "base/text/text.hpp"
#include "feed/doubt/survey.hpp"
#include "feed/read/source_field.hpp"

namespace pricefeed {

bool is_named_by(std::string_view source, std::string_view field) {
  const std::string_view element =
      field.find('@') == std::string_view::npos ? field.substr(0, field.find('/')) : field;
  const std::string key = name_key(source);
  return key == name_key(field) || key == name_key(element);
}

// A parser hands out views of one text, so the same address is the same field, whatever XPath led there.
bool gave_value(std::size_t source, std::string_view value, const Record& record) {
  return std::ranges::count(record.values[source], value.data(), &std::string_view::data) > 0 ||
         (record.product != nullptr && gave_value(source, value, *record.product));
}

bool is_ignored(std::string_view field, const Plan& plan, const MappingOptions& options) {
  const auto is_it = [key = name_key(field)](const std::string& ignored) {
    return NamePattern(ignored, "").matches(key);
  };
  return std::ranges::any_of(options.ignore, is_it) || std::ranges::any_of(plan.dialect->ignore, is_it);
}

SurveySample::Value SurveySample::operator[](std::size_t at) const {
  const std::size_t start = at == 0 ? 0 : ends_[at - 1].text;
  const auto [field, text, is_read] = ends_[at];
  return {{texts_.data() + start, field - start}, {texts_.data() + field, text - field}, is_read};
}

SurveySampler::SurveySampler(const Plan& plan, const MappingOptions& options)
    : plan_(plan), options_(options) {
  for (std::size_t source = 0; source < plan.sources.size(); ++source) {
    if (is_xpath(plan.sources[source]) || plan.sources[source].find_first_of("*$") != std::string::npos) {
      paths_.push_back(source);
    }
  }
}

SurveySampler::SeenField& SurveySampler::field_at(std::size_t position, std::string_view name) {
  constexpr std::size_t most_remembered = 5000;
  if (position < by_position_.size() && by_position_[position] != nullptr &&
      by_position_[position]->name == name) {
    return *by_position_[position];
  }
  auto known = by_name_.find(name);
  if (known == by_name_.end()) {
    if (by_name_.size() == most_remembered) {
      by_name_.clear();
      by_position_.clear();
    }
    const auto names_it = [&](const std::string& source) { return is_named_by(source, name); };
    known = by_name_
                .emplace(name, SeenField{std::string(name), std::ranges::any_of(plan_.sources, names_it),
                                         is_ignored(name, plan_, options_)})
                .first;
  }
  by_position_.resize(std::max(by_position_.size(), position + 1));
  return *(by_position_[position] = &known->second);
}

void SurveySampler::take(Parser& parser, const Record& record, Mapper& mapper, const Mapped& mapped,
                         SurveySample& sample) {
  sample.switch_values.clear();
  for (const std::size_t source : plan_.switches) {
    sample.switch_values.emplace_back(shortened(mapper.fields().first_of_source(source), 40));
  }
  if (!Survey::learns_from(mapped)) {
    return;
  }
  constexpr std::size_t longest_value = 500;
  const auto prices = mapper.fields().all(Field::price);
  sample.price = prices.empty() ? "" : shortened(prices[0], longest_value);
  sample.second_price = prices.size() < 2 ? "" : shortened(prices[1], longest_value);
  sample.texts_.clear();
  sample.ends_.clear();
  std::size_t position = 0;
  const auto visit = [&](std::string_view name, std::string_view value) {
    SeenField& field = field_at(position++, name);
    if (field.is_settled) {
      return;
    }
    value = trim(value);
    const auto gave_it = [&](std::size_t source) { return gave_value(source, value, record); };
    const bool is_read = !value.empty() && (field.is_named || std::ranges::any_of(paths_, gave_it));
    field.is_settled = is_read && field.is_named;
    const std::size_t name_end = sample.texts_.append(name).size();
    sample.ends_.push_back({name_end, sample.texts_.append(shortened(value, longest_value)).size(), is_read});
  };
  parser.for_each_field(std::ref(visit));
}

}  // namespace pricefeed
