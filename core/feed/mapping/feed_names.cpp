#include "feed/mapping/feed_names.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "feed/read/source_field.hpp"

namespace pricefeed {

FeedNames::FeedNames(std::span<const std::string> fields, std::span<const std::string> signs, Format format,
                     std::string country)
    : format_(format), country_(std::move(country)) {
  for (const std::string& name : fields) {
    keys_.insert(name_key(name));
    if (name.starts_with("g:")) {
      signs_.insert(name);
    }
  }
  if (format == Format::csv && keys_.size() < fields.size()) {
    std::ranges::transform(numbered_columns(fields), std::inserter(keys_, keys_.end()), name_key);
  }
  std::ranges::transform(signs, std::inserter(signs_, signs_.end()), ascii_lower);
}

bool FeedNames::has(const std::string& source) const {
  const bool is_path = format_ == Format::xml && is_xpath(source);
  return is_path ? first_step(source).empty() || has_name(first_step(source)) : has_name(source);
}

bool FeedNames::has_name(std::string_view name) const {
  const NamePattern pattern(name, country_);
  if (pattern.is_exact()) {
    return keys_.contains(pattern.start());
  }
  return std::ranges::any_of(keys_, [&](const std::string& key) { return pattern.matches(key); });
}

bool FeedNames::shows(const std::string& sign) const {
  const bool is_markup = sign.starts_with("g:") || sign.starts_with('<') || sign.starts_with("xmlns=");
  return is_markup ? signs_.contains(ascii_lower(sign)) : has_name(sign);
}

}  // namespace pricefeed
