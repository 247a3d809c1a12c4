#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feed/read/feed_text.hpp"
#include "feed/read/options.hpp"

namespace pricefeed {

enum class Format : std::uint8_t { csv, xml, json };

std::string_view name_of(Format format);

/// Trovaprezzi's text feeds end their rows with this.
inline constexpr std::string_view end_mark = "<endrecord>";

/// How a feed is arranged.
struct Layout {
  Format format = Format::csv;

  /// The header's columns, or the names seen in the first records. Empty when the feed has no records.
  std::vector<std::string> fields{};

  char delimiter = ',';
  char quote = '"';  ///< 0 for none.
  std::int64_t header_line = 1;
  bool has_end_marks = false;  ///< Each row ends in `end_mark`, and may have line breaks before that.
  bool is_sheet = false;       ///< The text was made from a workbook, and a line is a row.

  /// A record is an element whose path ends like this, that is at least so deep, and is not inside another.
  /// In JSON, it is an object at the one dotted path here.
  std::vector<std::string> record_path{};
  std::size_t record_depth = 1;

  /// In JSON, the paths of the lists that a `*` in the record's path stands for.
  std::vector<std::string> lists{};

  /// The steps from a record to the variants that are nested in it; in JSON, one dotted path. Each variant is
  /// then read as a record of its own.
  std::vector<std::string> variant_path{};

  /// There is no such path, but any record that lacks a price may turn out to have variants with prices.
  bool seeks_variants = false;

  /// What else hints at the dialect: `<root>`, `<record>`, and `xmlns=URL` for each of the root's namespaces.
  std::vector<std::string> signs{};

  /// The currency that the feed states once for all its records.
  std::string currency{};

  /// The number of a header's columns up to the last that has a name.
  std::size_t named_columns() const {
    return static_cast<std::size_t>(
        fields.rend() - std::find_if_not(fields.rbegin(), fields.rend(), std::mem_fn(&std::string::empty)));
  }
};

/// Whether some names include an id and a price, which no record can do without.
struct IdAndPriceNames {
  bool id = false;
  bool price = false;

  bool complete() const { return id && price; }
  int rank() const { return (id ? 1 : 0) + (price ? 2 : 0); }
};

/// Lets the readers tell a header from a title row, and a record from its neighbours, without knowing
/// presets.
using FindEssentials = std::function<IdAndPriceNames(std::span<const std::string>, Format)>;

/// Whether a path or a piece of markup speaks of shipping or payment, whose currency is not that of the
/// prices.
bool mentions_other_costs(std::string_view text);

/// Looks at the first bytes. Throws a Refusal for what is no feed.
Layout detect_layout(const FeedText& text, const ReadOptions& options, const FindEssentials& find_essentials);

}  // namespace pricefeed
