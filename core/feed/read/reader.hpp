#pragma once

#include <memory>

#include "feed/read/parser.hpp"
#include "feed/read/splitter.hpp"

namespace pricefeed {

/// Gives all of a feed's records on one thread, in bounded memory.
class Reader {
 public:
  /// The reader refers to all three.
  Reader(const FeedText& text, const Layout& layout, const Selection& selection)
      : Reader(Splitter::open(text, layout), Parser::open(text, layout, selection)) {}
  Reader(std::unique_ptr<Splitter> splitter, std::unique_ptr<Parser> parser)
      : splitter_(std::move(splitter)), parser_(std::move(parser)) {}

  /// The next record; null at the end. Throws a Refusal that says where the feed is broken. It passes over
  /// the raw records whose hash `is_known` accepts.
  const Record* next(const std::function<bool(Hash)>& is_known = nullptr);

  /// Shows every value of the record that `next` returned.
  void for_each_field(const Parser::VisitField& visit) { parser_->for_each_field(visit); }

  /// Which part of the feed that record is from.
  std::size_t part() const { return chunk_.part; }

  /// The names that it has met so far, sorted.
  std::vector<std::string> names() const { return parser_->names(); }

 private:
  std::unique_ptr<Splitter> splitter_;
  std::unique_ptr<Parser> parser_;
  Chunk chunk_;
  std::size_t next_raw_ = 0;
  std::size_t records_ = 0;  ///< How many the last raw record gave.
  std::size_t next_record_ = 0;
};

}  // namespace pricefeed
