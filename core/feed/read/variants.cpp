#include "feed/read/variants.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/language/word_lists.hpp"
#include "model/report.hpp"

namespace pricefeed {

bool is_variant_name(std::string_view name) {
  static const Phrases names("names", {"variant_list"});
  static const Stems stems("variant");
  return names.contains(name) || stems.found_in(underscored(name));
}

bool is_product_name(std::string_view name) {
  static const Phrases names("names", {"product_list"});
  return names.contains(name);
}

void add_shared_fields(Layout& layout, const std::vector<std::string>& others,
                       const FindEssentials& find_essentials) {
  for (const std::string& name : others) {
    if (std::ranges::count(layout.fields, name) == 0 &&
        find_essentials({&name, 1}, layout.format).rank() == 0) {
      layout.fields.push_back(name);
    }
  }
}

bool has_price(const Record& record, const Selection& selection) {
  return std::ranges::any_of(selection.price_sources,
                             [&](std::size_t source) { return !record.values[source].empty(); });
}

void check_inherited_size(const Record& product, std::size_t variants) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  if (variants == 0) {
    return;
  }
  std::size_t bytes = 0;
  for (const auto& values : product.values) {
    for (const std::string_view value : values) {
      bytes += value.size();
    }
  }
  if (bytes * variants > most_bytes) {
    throw Refusal(
        Code::record_too_large,
        fmt::format("The {} variants of the product at line {} would inherit over 64 MiB from it. Shorten "
                    "its texts, or split it into several products.",
                    variants, product.line),
        {product.line});
  }
}

}  // namespace pricefeed
