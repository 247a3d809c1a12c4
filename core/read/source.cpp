#include "read/source.hpp"

#include "model/text.hpp"

namespace pricefeed {

std::string name_key(std::string_view name) {
  std::string key;
  // Google's headers may list their parts, as in `shipping(country:price)`.
  const std::size_t parts = name.find('(');
  append_folded(key,
                parts != 0 && name.find(':', parts) != std::string_view::npos ? name.substr(0, parts) : name);
  std::erase(key, '_');
  return key.starts_with("g:") ? key.substr(2) : key;
}

bool is_xpath(std::string_view source) {
  return source.find_first_of("/[@(*|") != std::string_view::npos || source.starts_with('.');
}

std::string_view first_step(std::string_view xpath) {
  if (xpath.starts_with('@')) {
    xpath.remove_prefix(1);
  }
  const std::string_view step = xpath.substr(0, xpath.find_first_of("/["));
  const bool certain = !is_xpath(step) && step.find("::") == std::string_view::npos &&
                       xpath.find('|') == std::string_view::npos;
  return certain ? step : "";
}

}  // namespace pricefeed
