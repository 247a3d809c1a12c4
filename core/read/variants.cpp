#include "read/variants.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "model/report.hpp"
#include "read/source_field.hpp"

namespace pricefeed {

bool is_variant_name(std::string_view name) {
  constexpr std::array stems{"variant",     "variation",    "varyant", "wariant",
                             "combination", "modification", "secenek", "declinaison"};
  constexpr std::array words{"size",  "sizes",    "sku",     "skus",   "child",  "children",
                             "maten", "groessen", "tailles", "tallas", "taglie", "rozmiary"};
  const std::string key = name_key(name);
  return std::ranges::count(words, key) > 0 ||
         std::ranges::any_of(stems, [&](const char* stem) { return key.find(stem) != std::string::npos; });
}

bool is_product_name(std::string_view name) {
  constexpr std::array names{"product", "products", "shopitem", "produkt", "urun"};
  return std::ranges::count(names, name_key(name)) > 0;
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
