#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pricefeed {

/// What a source can be mapped to.
enum class Field : std::uint8_t {
  id,
  title,
  brand,
  gtin,
  mpn,
  price,
  regular_price,
  sale_price,
  sale_window,
  sale_start,
  sale_end,
  currency,
  price_divisor,
  price_decimals,
  installment_plan,
  sale_currency,
  shipping,
  shipping_currency,
  delivery_time,
  availability,
  stock,
  condition,
  url,
  image,
  category,
  description,
  add_vat_percent,
  price_from_quantity,
  price_surcharge,
  sale_percent_of_price,
  free_shipping_from,
  offer_start,
  offer_end,
  seller,
  net_content,
  pack_count,
  variant_group,
  variant_color,
  variant_size,
};

inline constexpr auto field_names = std::to_array<std::string_view>({"id",
                                                                     "title",
                                                                     "brand",
                                                                     "gtin",
                                                                     "mpn",
                                                                     "price",
                                                                     "regular_price",
                                                                     "sale_price",
                                                                     "sale_window",
                                                                     "sale_start",
                                                                     "sale_end",
                                                                     "currency",
                                                                     "price_divisor",
                                                                     "price_decimals",
                                                                     "installment_plan",
                                                                     "sale_currency",
                                                                     "shipping",
                                                                     "shipping_currency",
                                                                     "delivery_time",
                                                                     "availability",
                                                                     "stock",
                                                                     "condition",
                                                                     "url",
                                                                     "image",
                                                                     "category",
                                                                     "description",
                                                                     "add_vat_percent",
                                                                     "price_from_quantity",
                                                                     "price_surcharge",
                                                                     "sale_percent_of_price",
                                                                     "free_shipping_from",
                                                                     "offer_start",
                                                                     "offer_end",
                                                                     "seller",
                                                                     "net_content",
                                                                     "pack_count",
                                                                     "variant_group",
                                                                     "variant.color",
                                                                     "variant.size"});
static_assert(field_names.size() == static_cast<std::size_t>(Field::variant_size) + 1);

constexpr std::size_t index_of(Field field) {
  return static_cast<std::size_t>(field);
}

constexpr std::string_view name_of(Field field) {
  return field_names.at(index_of(field));
}

constexpr std::optional<Field> field_named(std::string_view name) {
  const auto* found = std::ranges::find(field_names, name);
  return found == field_names.end() ? std::nullopt
                                    : std::optional(static_cast<Field>(found - field_names.begin()));
}

}  // namespace pricefeed
