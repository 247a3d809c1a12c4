#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

/// What a name can suggest.
enum class Hint : std::uint8_t {
  price,
  gross,        ///< With VAT.
  net,          ///< Without VAT.
  retail,       ///< What a consumer pays.
  sale,         ///< A reduced price, or a reduction.
  other_price,  ///< A purchase, unit, recommended, former or shipping price.
  no_money,     ///< A measure, a count, a date or a code.
  tax,
  minor_unit,
  price_unit,  ///< For how many pieces the price holds.
  currency,
  code,
  title,
  stock,
  picture,
  end,      ///< The last day of something.
  counter,  ///< A number of sales or views, or a place in a list.
};

/// What the name of a field suggests, in any of the languages that shops usually write in.
class FieldName {
 public:
  explicit FieldName(std::string_view name);

  bool suggests(Hint hint) const { return (hints_ >> static_cast<unsigned>(hint) & 1U) != 0; }
  bool is_about_prices() const { return suggests(Hint::tax) || suggests(Hint::price); }

  /// Whether the name says nothing but that an offer is on, as `is_active` and `status` do, or that it is
  /// off.
  bool is_on_switch() const;
  bool is_off_switch() const;

  /// In lower case and without accents: `prixTTC_2` has `prix`, `ttc` and `2`.
  const std::vector<std::string>& words() const { return words_; }

 private:
  std::vector<std::string> words_;
  unsigned hints_ = 0;
};

/// Whether a switch's value turns the offer off. A word such as `draft` does so under any name.
bool says_not_for_sale(std::string_view value);

/// `active`, `published` and their like.
bool says_for_sale(std::string_view value);

/// Whether the text is a remark such as `Prices exclude VAT` or `zzgl. MwSt.`
bool says_without_vat(std::string_view text);

/// Whether a price under that name has VAT in it, as `price_incl_vat` has.
bool names_gross_price(std::string_view name);

/// Whether the name could be that of the price that customers pay, with or without VAT.
bool may_name_the_price(const FieldName& name);

}  // namespace pricefeed
