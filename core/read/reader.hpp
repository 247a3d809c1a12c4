#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/record.hpp"
#include "read/envelope.hpp"
#include "read/layout.hpp"

namespace pricefeed {

/// What a reader is asked for.
struct Selection {
  std::vector<std::string> sources;
  std::string country{};  ///< The value of `$country` in an XPath.
  Hash seed = 0;          ///< Covers what is made of the values, and so becomes part of each record's hash.
  std::vector<std::size_t> price_sources{};  ///< Positions in `sources`.
  std::vector<std::string> ignored{};        ///< Names that no source with a `*` stands for.
};

/// Streams a feed's records in bounded memory. A broken file is a Refusal that says where.
class Reader {
 public:
  /// Is shown each record's hash and line first. True means that the caller has dealt with the record.
  using PassOver = std::function<bool(Hash, std::int64_t)>;

  virtual ~Reader() = default;

  /// The next record that is not passed over; null at the end.
  virtual const Record* next(const PassOver& pass_over) = 0;

  const Record* next() {
    return next([](Hash, std::int64_t) { return false; });
  }

  /// Has `next` show hashes that are likely to come two records later, if the format can tell them cheaply.
  virtual void foretell(const std::function<void(Hash)>& /*expect*/) {}

  /// Shows every value of the record that `next` returned, asked for or not, under the source that reads it.
  using VisitField = std::function<void(std::string_view name, std::string_view value)>;
  virtual void for_each_field(const VisitField& visit) = 0;

  /// The names met in the header, or in the records that were not passed over, sorted.
  virtual std::vector<std::string> names() const = 0;

  /// At the end: what stood outside the records.
  const Envelope& envelope() const { return envelope_; }

  /// At the end: whether a format that has no closing mark stopped within a line.
  virtual bool ended_mid_line() const { return false; }

 protected:
  Envelope envelope_;
};

std::unique_ptr<Reader> open_reader(const FeedText& text, const Layout& layout, const Selection& selection);

}  // namespace pricefeed
