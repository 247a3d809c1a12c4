#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/offer.hpp"

// An offer's values by the names that the site knows them by.
namespace pricefeed {

struct Cell {
  enum class Type : std::uint8_t { text, amount, json };

  std::string_view column;
  std::string value;  ///< Empty is null.
  Type type = Type::text;
};

std::vector<Cell> cells_of(const Offer& offer);
std::vector<Cell> cells_of(const PublishedOffer& row);

/// The cells of a stored offer, which include its sale. A published offer has that folded into its price.
std::vector<Cell> stored_cells_of(const Offer& offer);

/// Writes the cells as one JSON object, in which an amount is a string.
std::string to_json(const std::vector<Cell>& cells);

/// What the APIs and the sinks give for an offer, which is its line of an export, or for a product.
std::string payload_of(const PublishedOffer& row);

/// A column, or `extra.NAME`.
bool is_offer_column(std::string_view name);

/// Several for a product's GTINs and for a list in `extra`.
std::vector<std::string> column_values(const Offer& offer, std::string_view name);

}  // namespace pricefeed
