#pragma once

#include <functional>
#include <optional>

#include "feed/mapping/field_values.hpp"
#include "feed/mapping/mapped.hpp"
#include "feed/mapping/pricing.hpp"
#include "feed/read/reader.hpp"

namespace pricefeed {

/// Turns records into offers, or into the catalogue's products.
class Mapper {
 public:
  /// What only another pass over the whole feed can tell. Each is asked only when it matters.
  struct WholeFeed {
    std::function<char()> decimal_mark;  ///< The one on which its prices agree, or 0.

    FieldValues::ColumnOrders date_orders{};
    /// The lowest rank among the rows with the offer's id and seller. Unset, no row gives way to another.
    std::function<std::int64_t(const Offer&)> best_row_rank{};
    /// Unset, no supplement is applied.
    std::function<bool(std::string_view id)> has_several_sellers{};
  };

  Mapper(const MappingOptions& options, const Plan& plan, const Tables& tables, WholeFeed whole_feed,
         Time now);

  /// The result is used again by the next call, so that its texts keep their memory. Throws a Refusal for a
  /// price that can be read in two ways.
  Mapped& map(const Record& record);

  /// The field values of the record that was mapped last.
  FieldValues& fields() { return fields_; }

 private:
  void map_own_values(const Record& record);
  char decimal_mark();
  void rank_row();
  void check_period();
  void read_names();
  void read_gtins();
  void read_stock();
  void read_link(Field field, std::string& link);
  void read_content();
  void read_further_fields(std::string_view prefix, std::string& object);

  const MappingOptions& options_;
  const Plan& plan_;
  const Tables& tables_;
  WholeFeed whole_feed_;
  Time now_;

  std::optional<char> agreed_mark_;
  FieldValues fields_;
  Mapped mapped_;
  Pricing pricing_;
};

/// Whether it may be published as a link or an image.
bool is_web_address(std::string_view link);

/// Reads a whole feed for the decimal mark on which its prices agree; 0 when they show none, or both.
/// `fields` has no decimal mark of its own.
char agreed_decimal_mark(Reader& reader, FieldValues& fields);

/// Reads a whole feed for the orders that all dates in the field at that position allow. A sale's start, end
/// and window count as one field.
DateOrders agreed_date_orders(Reader& reader, FieldValues& fields, std::size_t field);

}  // namespace pricefeed
