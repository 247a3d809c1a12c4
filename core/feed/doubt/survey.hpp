#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/language/field_name.hpp"
#include "feed/doubt/price_signs.hpp"
#include "feed/doubt/survey_sample.hpp"

namespace pricefeed {

/// What the records show of a field that the plan does not read.
struct UnreadField {
  static constexpr std::size_t most_values = 12;

  std::string name;
  FieldName meaning{name};
  bool is_read = false;  ///< It has turned out to be read after all.
  std::int64_t filled = 0;
  std::int64_t empty = 0;  ///< How many offers have it without a value.
  std::int64_t no_amounts = 0;
  std::map<std::string, std::int64_t, std::less<>> values{};  ///< How often each stands, while there are few.
  bool has_many_values = false;
  PriceComparison comparison{};
  /// How many offers there had been when the comparison stopped; 0 if it went on to the end.
  std::int64_t offers_sampled = 0;
  std::string stand_in{};      ///< An amount that it has in a record without an id or a price.
  std::int64_t stand_ins = 0;  ///< In how many such records it has one.
  Time earliest_end = never;   ///< Of its dates, if its name says that the offer ends then.
  std::string price_sign{};    ///< The currency sign with which it repeats the price, as `price_html` does.
  bool is_markup = false;      ///< It has the price as the shop's page shows it, in HTML.
  std::string net_suffix{};    ///< Such a price with a remark like "excl. VAT".
  std::int64_t filled_in_sales = 0;  ///< In how many offers with a sale that has no dates.
  std::string date_in_sale{};        ///< A date that it has in such an offer.
  // How many of its first values could serve for a standard field.
  static constexpr std::int64_t most_tried = 100;
  std::int64_t tried = 0;
  std::int64_t gtins = 0;
  std::int64_t links = 0;
  std::int64_t availabilities = 0;
};

bool is_picture_link(std::string_view link);

/// Gathers from a feed's records all that doubts are judged by.
class Survey {
 public:
  /// The survey refers to both.
  Survey(const Plan& plan, const MappingOptions& options, std::size_t most_prices = 200)
      : prices(most_prices), switch_values(plan.switches.size()), plan_(plan), options_(options) {}

  /// Whether a record that came to this can tell anything.
  static bool learns_from(const Mapped& mapped) {
    return mapped.status != Mapped::Status::filtered && mapped.status != Mapped::Status::outranked &&
           (mapped.status != Mapped::Status::usable ||
            (mapped.offer.price.e4 > 0 && !mapped.has_supplements_price));
  }

  /// Takes each record, in the order of the feed.
  void add(const Mapped& mapped, const SurveySample& sample);
  /// Takes only what the record shows of its price, and nothing of its other fields.
  void add_price(const Mapped& mapped, const SurveySample& sample);

  bool ignores(std::string_view name) const { return is_ignored(name, plan_, options_); }

  std::deque<UnreadField> fields;
  PriceSample prices;
  std::int64_t offers = 0;

  std::int64_t without_currency = 0;  ///< Their records name none.
  std::string other_currency;         ///< One that a record names, and that is not the plan's.
  std::string currency_in_links;      ///< As in `?currency=USD`.
  std::string repeated_id;            ///< One of the first ids, which comes again with another price.
  std::string several_prices;         ///< Those of a record that has more than one.
  std::string net_remark;             ///< Such as "All prices excl. VAT", in a row that is no offer.
  bool names_plans_currency = false;  ///< Some record does.
  bool has_surcharges = false;
  bool has_repeated_ids = false;  ///< Among the first offers.
  /// For each of the plan's switches: its first different values, and whether a record with that value was
  /// taken.
  std::vector<std::map<std::string, bool>> switch_values;

  /// Of the offers without a currency: how many link to each top-level domain.
  std::map<std::string, std::int64_t, std::less<>> domains;

 private:
  UnreadField* field_named(std::string_view name, std::size_t position);
  void add_value(UnreadField& field, std::string_view value, const Mapped& mapped) const;
  void compare_with_price(UnreadField& field, std::string_view value, const Offer& offer) const;
  void note_date(UnreadField& field, std::string_view value, const Offer& offer) const;
  void add_offer(std::string_view written_price, const Mapped& mapped);
  void note_remark(std::string_view text);

  const Plan& plan_;
  const MappingOptions& options_;
  int remarks_ = 0;
  std::map<std::string, UnreadField*, std::less<>> by_name_;
  std::vector<UnreadField*> by_position_;  ///< As in the last record, which the next one is mostly like.
  std::unordered_map<Hash, Money> first_prices_;  ///< By the hash of the id.
};

}  // namespace pricefeed
