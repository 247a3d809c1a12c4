#include "mapping/decimal_mark.hpp"

#include "mapping/amount.hpp"
#include "mapping/currency.hpp"
#include "mapping/field_values.hpp"

namespace pricefeed {

char agreed_decimal_mark(Reader& reader, FieldValues& fields) {
  const auto could_be_currency = [](std::string_view text) { return text.empty() || is_currency_sign(text); };

  char agreed = 0;
  while (const Record* record = reader.next()) {
    fields.load(*record);
    for (const Field field : {Field::price, Field::regular_price, Field::sale_price}) {
      const auto amount = parse_amount(fields.first(field));
      if (!amount || amount->mark == 0 ||
          amount->value.e4 == 0) {  // A 0.00 is often a default in another style.
        continue;
      }
      if (!could_be_currency(amount->before) || !could_be_currency(amount->after)) {
        continue;
      }
      if (agreed != 0 && agreed != amount->mark) {
        return 0;
      }
      agreed = amount->mark;
    }
  }
  return agreed;
}

}  // namespace pricefeed
