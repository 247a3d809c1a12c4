#pragma once

#include <functional>
#include <optional>

#include "feed/mapping/field_values.hpp"
#include "feed/mapping/mapped.hpp"

namespace pricefeed {

/// The cost of delivery to a home.
struct ShippingRate {
  std::string_view cost;
  bool is_regional = false;
};

/// Gives an offer its price, currency, sale and shipping cost, and never guesses at one.
class Pricing {
 public:
  /// `decimal_mark` gives 0 when it is not known.
  Pricing(const MappingOptions& options, const Plan& plan, const FieldValues& fields, Mapped& mapped,
          std::function<char()> decimal_mark);

  /// Sets the status too. Throws a Refusal for a price that can be read in two ways.
  void apply(std::int64_t line);

  /// Gives the sale the record's dates. Returns false if they cannot be read.
  bool read_sale_window(Sale& sale);

 private:
  struct Priced {
    Money money;
    std::string_view currency;
    bool names_currency = false;
  };

  Mapped::Status read_price();
  bool read_vat_rate();
  bool read_surcharge();
  void read_without_price();
  bool is_down_payment();
  void read_sale();
  std::optional<Money> read_sale_price();
  bool is_shipped_free();
  void read_shipping();

  /// Where a field has a value per currency, finds the position of the value in `wanted`.
  std::optional<std::size_t> find_in_currency(Field amounts, Field currencies, std::string_view wanted);

  /// Reads a sale price or former price: the value in the offer's currency, or else the first.
  std::optional<Money> read_other_price(Field field);

  /// `currency` is what counts if the text names none.
  std::optional<Priced> read(std::string_view text, std::string_view currency, Field field);

  /// Reads an amount in the offer's currency. Any other text is noted as a fault.
  std::optional<Money> read_beside_price(std::string_view text, Field field,
                                         FieldValues::Values stated_currencies);

  const MappingOptions& options_;
  const Plan& plan_;
  const FieldValues& fields_;
  Mapped& mapped_;
  std::function<char()> decimal_mark_;
  bool adds_vat_;
  bool has_vat_rate_ = true;
  Money surcharge_{};
  std::int64_t line_ = 0;
  std::vector<ShippingRate> rates_;
};

/// Refuses a number such as `1.500`, when nothing tells its decimal mark.
[[noreturn]] void refuse_ambiguous(std::string_view text, std::int64_t line);

}  // namespace pricefeed
