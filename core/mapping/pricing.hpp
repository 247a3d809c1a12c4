#pragma once

#include <functional>
#include <optional>

#include "mapping/field_values.hpp"
#include "mapping/mapped.hpp"

namespace pricefeed {

/// Gives an offer its price, currency, sale and shipping cost, and never guesses at one.
class Pricing {
 public:
  /// Asked at most once, when an amount is ambiguous and no setting decides it. 0 is no answer.
  using FindDecimalMark = std::function<char()>;

  Pricing(const MappingOptions& options, const FieldValues& fields, Mapped& mapped,
          FindDecimalMark find_decimal_mark);

  /// Sets the status too. Throws a Refusal for a price that can be read in two ways.
  void apply(std::int64_t line);

 private:
  struct Priced {
    Money money;
    std::string_view currency;
  };

  Mapped::Status read_price();
  void read_regular_price();
  void read_sale();
  bool read_sale_window(Sale& sale);
  void read_shipping();

  /// `currency` is what counts if the text names none.
  std::optional<Priced> read(std::string_view text, std::string_view currency, Field field);

  /// Nothing, and a fault, unless it is an amount in the offer's currency.
  std::optional<Money> read_beside_price(std::string_view text, Field field);
  char decimal_mark();

  const MappingOptions& options_;
  const FieldValues& fields_;
  Mapped& mapped_;
  FindDecimalMark find_decimal_mark_;
  std::optional<char> agreed_mark_;
  std::int64_t line_ = 0;
};

}  // namespace pricefeed
