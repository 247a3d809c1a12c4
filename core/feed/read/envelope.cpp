#include "feed/read/envelope.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace pricefeed {
bool has_room(std::size_t paths, std::string_view path) {
  constexpr std::size_t most_numbered = 2000;
  return paths < most_numbered + (std::ranges::any_of(path, is_digit) ? 0 : 500);
}

void Envelope::add_group(std::string_view path) {
  if (const auto known = groups_.find(path); known != groups_.end()) {
    ++known->second;
  } else if (has_room(groups_.size(), path)) {
    groups_.emplace(path, 1);
  }
}

void Envelope::add_value(std::string_view path, std::string_view text) {
  if (const auto known = values_.find(path); known != values_.end()) {
    ++known->second.count;
  } else if (has_room(values_.size(), path)) {
    values_.emplace(path, Value{std::string(shortened(trim(text), 200)), 1});
  }
}

std::vector<std::string> Envelope::fields_of(const std::string& group) const {
  const std::string prefix = group + "/";
  std::vector<std::string> fields;
  for (auto value = values_.lower_bound(prefix); value != values_.end() && value->first.starts_with(prefix);
       ++value) {
    std::ranges::replace(fields.emplace_back(value->first.substr(prefix.size())), '/', '.');
  }
  return fields;
}

}  // namespace pricefeed
