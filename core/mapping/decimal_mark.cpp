#include "mapping/decimal_mark.hpp"

#include "mapping/amount.hpp"
#include "mapping/field_values.hpp"

namespace pricefeed {

char agreed_decimal_mark(Reader& reader, const Plan& plan) {
  FieldValues fields(plan);
  char agreed = 0;
  while (const Record* record = reader.next()) {
    fields.load(*record);
    for (const Field field : {Field::price, Field::regular_price, Field::sale_price}) {
      const auto amount = parse_amount(fields.first(field));
      if (!amount || amount->mark == 0 ||
          amount->value.e4 == 0) {  // A 0.00 is often a default in another style.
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
