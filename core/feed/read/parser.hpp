#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "feed/read/chunk.hpp"
#include "feed/read/layout.hpp"
#include "feed/read/record.hpp"

namespace pricefeed {

/// Which values are wanted of each record.
struct Selection {
  std::vector<std::string> sources;
  std::string country{};                      ///< The value of `$country` in a source.
  std::vector<std::size_t> price_sources{};   ///< Positions in `sources`.
  std::vector<std::string> ignored{};         ///< Names that no source with a `*` stands for.
  std::vector<std::size_t> amount_sources{};  ///< The positions of all sources that hold money.
  bool allows_short_rows = false;  ///< A CSV row may end at any cell after the one that follows its price.
};

/// Checks raw records, and picks the selected values from them. Parsers share nothing, so each thread has its
/// own.
class Parser {
 public:
  using VisitField = std::function<void(std::string_view name, std::string_view value)>;

  /// The parser refers to all three.
  static std::unique_ptr<Parser> open(const FeedText& text, const Layout& layout, const Selection& selection);
  virtual ~Parser() = default;

  /// Returns how many records it gives: none for a blank row, and for a product with variants one for each.
  /// Throws a Refusal that says where it is broken. Raw records come in the order of the feed.
  virtual std::size_t parse(const Chunk& chunk, const RawRecord& raw) = 0;

  /// One of those records, counted from 0. It is valid until the next call, and while the chunk is.
  virtual const Record& record(std::size_t number) = 0;

  /// Shows every value of that record, selected or not, under the source that would read it.
  virtual void for_each_field(const VisitField& visit) = 0;

  /// The names in the header, or in all that was parsed, sorted.
  virtual std::vector<std::string> names() const = 0;
};

}  // namespace pricefeed
