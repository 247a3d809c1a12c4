#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kainjow/mustache.hpp>

#include "base/os/build_info.hpp"

namespace pricefeed::web {

/// The values that fill a template, or a section of one. What is empty is stored as false, which shows
/// nothing and keeps the name from being looked up further out.
class PageData {
 public:
  using Value = kainjow::mustache::data;

  PageData& text(const std::string& name, std::string_view value) {
    return set(name, value.empty() ? Value(false) : Value(std::string(value)));
  }
  PageData& number(const std::string& name, std::optional<std::int64_t> value) {
    return text(name, value ? std::to_string(*value) : "");
  }
  PageData& flag(const std::string& name, bool value) { return set(name, value); }
  PageData& section(const std::string& name, const std::optional<PageData>& data) {
    return set(name, data ? data->values_ : Value(false));
  }

  /// A list of what `convert` makes of each item: PageData, or text. The flag `has_NAME` comes with it.
  template <class Items, class Convert = std::identity>
  PageData& list(const std::string& name, const Items& items, const Convert& convert = {}) {
    Value all(Value::type::list);
    for (const auto& item : items) {
      all.push_back(value_of(convert(item)));
    }
    return flag("has_" + name, all.is_non_empty_list()).set(name, all);
  }

  const Value& values() const { return values_; }

 private:
  static Value value_of(const PageData& data) { return data.values_; }
  static Value value_of(const std::string& text) { return text; }

  PageData& set(const std::string& name, const Value& value) {
    values_.set(name, value);
    return *this;
  }

  Value values_;
};

using PageList = std::vector<PageData>;

template <class Items, class Convert>
PageList page_list(const Items& items, const Convert& convert) {
  PageList list;
  std::ranges::transform(items, std::back_inserter(list), convert);
  return list;
}

/// The files of daemon/web/files, which the build embeds.
std::span<const EmbeddedFile> files();

/// Fills the template `name`, inside the layout. The others are its partials, as `_name`.
std::string render(std::string_view name, const PageData& values);

}  // namespace pricefeed::web
