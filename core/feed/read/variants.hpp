#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "feed/read/layout.hpp"
#include "feed/read/parser.hpp"
#include "feed/read/record.hpp"

namespace pricefeed {

// What the XML and JSON readers share about variants that are nested in a product.

/// Whether an element or key of this name holds a variant, or a list of them.
bool is_variant_name(std::string_view name);

/// Whether it holds a product, or a list of them.
bool is_product_name(std::string_view name);

/// Adds the names that the offers get from the other level. The id and the price are never among those.
void add_shared_fields(Layout& layout, const std::vector<std::string>& others,
                       const FindEssentials& find_essentials);

bool has_price(const Record& record, const Selection& selection);

/// Each variant gets a copy of its product's values. Throws a Refusal when all the copies would be too large.
void check_inherited_size(const Record& product, std::size_t variants);

/// Each variant shows at most so many of its product's fields, and so much of each value.
inline constexpr std::size_t most_product_fields = 500;
inline constexpr std::size_t most_of_product_value = 1000;

}  // namespace pricefeed
