#include "feed/read/source_field.hpp"

#include <algorithm>
#include <iterator>

#include "base/text/text.hpp"

namespace pricefeed {

std::string name_key(std::string_view name) {
  // Google's headers may list their parts, as in `shipping(country:price)`.
  const std::size_t parts = name.find('(');
  std::string key =
      folded(parts != 0 && name.find(':', parts) != std::string_view::npos ? name.substr(0, parts) : name);
  std::erase(key, '_');
  return key.starts_with("g:") ? key.substr(2) : key;
}

std::vector<std::string> numbered_columns(std::span<const std::string> names) {
  std::map<std::string, std::vector<std::size_t>> by_key;
  for (std::size_t column = 0; column < names.size(); ++column) {
    by_key[name_key(names[column])].push_back(column);
  }
  std::vector<std::string> numbered(names.begin(), names.end());
  for (const auto& [key, columns] : by_key) {
    for (std::size_t at = 0; at < columns.size() && columns.size() > 1 && !key.empty(); ++at) {
      numbered[columns[at]] += "#" + std::to_string(at + 1);
    }
  }
  return numbered;
}

bool is_xpath(std::string_view source) {
  return source.find_first_of("/[@(|") != std::string_view::npos || source.starts_with('.');
}

std::string_view first_step(std::string_view xpath) {
  if (xpath.starts_with('@')) {
    xpath.remove_prefix(1);
  }
  const std::string_view step = xpath.substr(0, xpath.find_first_of("/["));
  const bool certain = !is_xpath(step) && step != "*" && step.find("::") == std::string_view::npos &&
                       xpath.find('|') == std::string_view::npos;
  return certain ? step : "";
}

NamePattern::NamePattern(std::string_view source, std::string_view country) {
  constexpr std::string_view variable = "$country";
  const std::size_t at = source.find(variable);
  if (at != std::string_view::npos) {
    wild_ = country.empty();
    start_ = name_key(source.substr(0, at)) + name_key(country);
    (wild_ ? end_ : start_) += name_key(source.substr(at + variable.size()));
  } else {
    wild_ = source.size() > 1 && source.ends_with('*');
    start_ = name_key(source.substr(0, source.size() - (wild_ ? 1 : 0)));
  }
}

bool NamePattern::matches(std::string_view key) const {
  return wild_ ? key.starts_with(start_) && key.substr(start_.size()).ends_with(end_)
               : !key.empty() && key == start_;
}

SourceFinder::SourceFinder(const std::vector<std::string>& sources, std::string_view country,
                           const std::vector<std::string>& ignored) {
  std::ranges::transform(ignored, std::back_inserter(ignored_keys_), name_key);
  for (const std::string& source : sources) {
    patterns_.emplace_back(source, country);
  }
}

const std::vector<std::size_t>& SourceFinder::wanting(std::string_view name) {
  constexpr std::size_t most_names = 2000;
  constexpr std::size_t longest_name = 200;
  if (last_ != nullptr && last_->next != nullptr && last_->next->text == name) {
    return (last_ = last_->next)->sources;
  }
  const auto follow = [&](Name& found) -> std::vector<std::size_t>& {
    if (last_ != nullptr) {
      last_->next = &found;
    }
    return (last_ = &found)->sources;
  };
  if (const auto known = known_.find(name); known != known_.end()) {
    return follow(known->second);
  }
  auto& sources = known_.size() < most_names && name.size() <= longest_name
                      ? follow(known_[std::string(name)] = {std::string(name), {}})
                      : unremembered_;
  sources.clear();
  const std::string key = name_key(name);
  for (std::size_t source = 0; source < patterns_.size(); ++source) {
    if (patterns_[source].matches(key) &&
        (patterns_[source].is_exact() || std::ranges::count(ignored_keys_, key) == 0)) {
      sources.push_back(source);
    }
  }
  return sources;
}

std::vector<std::string> SourceFinder::names() const {
  std::vector<std::string> all;
  for (const auto& [name, sources] : known_) {
    if (!name.empty()) {
      all.push_back(name);
    }
  }
  return all;
}

}  // namespace pricefeed
