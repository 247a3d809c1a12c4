#pragma once

#include <exception>
#include <memory>

#include "read/chunk.hpp"
#include "read/envelope.hpp"
#include "read/layout.hpp"

namespace pricefeed {

/// Cuts a feed into chunks of records. It checks what stands between the records, and leaves the rest to a
/// Parser.
class Splitter {
 public:
  static std::unique_ptr<Splitter> open(const FeedText& text, const Layout& layout);
  virtual ~Splitter() = default;

  /// Replaces the chunk's content, and returns false at the end. A fault is thrown as a Refusal, but only
  /// after the records before it have been given.
  bool next(Chunk& chunk);

  /// What stood outside the records. It is complete at the end.
  const Envelope& envelope() const { return envelope_; }

  /// Whether a format that has no closing mark stopped within a line. It is known at the end.
  bool ended_mid_line() const { return ended_mid_line_; }

 protected:
  /// Adds at least one record to the empty chunk, unless the feed has no more.
  virtual void fill(Chunk& chunk) = 0;

  Envelope envelope_;
  bool ended_mid_line_ = false;

 private:
  std::exception_ptr fault_;
};

}  // namespace pricefeed
