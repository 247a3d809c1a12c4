#pragma once

#include <exception>
#include <memory>

#include "feed/read/chunk.hpp"
#include "feed/read/envelope.hpp"
#include "feed/read/layout.hpp"

namespace pricefeed {

/// What is known of a file, page or sheet once it has been read to its end.
struct PartEnding {
  Envelope envelope;         ///< What stood outside its records.
  bool is_mid_line = false;  ///< A format that has no closing mark stopped within a line.
};

/// Cuts a feed into chunks of records. It checks what stands between the records, and leaves the rest to a
/// Parser.
class Splitter {
 public:
  static std::unique_ptr<Splitter> open(const FeedText& text, const Layout& layout);
  virtual ~Splitter() = default;

  /// Replaces the chunk's content, and returns false at the end. A fault is thrown as a Refusal, but only
  /// after the records before it have been given.
  bool next(Chunk& chunk);

  /// One for each part of the feed. Call it once `next` has returned false.
  virtual std::vector<PartEnding> take_endings() { return {{std::move(envelope_), ended_mid_line_}}; }

 protected:
  /// Adds at least one record to the empty chunk, unless the feed has no more.
  virtual void fill(Chunk& chunk) = 0;

  Envelope envelope_;
  bool ended_mid_line_ = false;

 private:
  std::exception_ptr fault_;
};

}  // namespace pricefeed
