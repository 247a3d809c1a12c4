#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/codes.hpp"
#include "model/offer.hpp"

namespace pricefeed {

/// A value that was left out, or cost the record.
struct Fault {
  Code code;
  std::string value;

  Fault(Code fault_code, std::string_view text) : code(fault_code), value(text) {}
};

/// What became of a record.
struct Mapped {
  enum class Status : std::uint8_t {
    usable,
    filtered,
    outranked,  ///< Another row has its id in the shop's currency, or for fewer pieces.
    no_id,
    withdrawn,
    unreadable_price
  };

  Status status = Status::usable;
  Offer offer;  ///< Only its id counts unless it is usable.
  std::vector<Fault> faults;
  /// Other rows, a supplement or the clock had a say, so the same bytes may give another offer next time.
  bool depends_on_context = false;
  bool has_period = false;    ///< It has a date on which the offer starts or ends.
  Time valid_until = never;   ///< The next such date.
  std::int64_t row_rank = 0;  ///< Of the rows with one id, that with the lowest rank counts.
  bool has_surcharge = false;
  bool names_currency = false;  ///< The record itself says which currency its price is in.
  Money vat_added{};            ///< In percent.
  bool has_supplements_price = false;
  std::string supplemented_by{};  ///< The lines of supplements that have changed the offer, in words.
};

}  // namespace pricefeed
