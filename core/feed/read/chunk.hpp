#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory/hash.hpp"
#include "feed/read/options.hpp"
#include "feed/read/xml/xml_names.hpp"

namespace pricefeed {

/// Where a row, element or object is in its chunk, and where it was in the feed.
struct RawRecord {
  std::size_t begin = 0;
  std::size_t size = 0;
  std::int64_t line = 0;
  std::int64_t offset = 0;
};

/// What the rest of the feed tells about some records, which their own bytes do not.
struct ChunkContext {
  Hash seed = 0;          ///< Covers all the following, and the header. It is part of each record's hash.
  std::size_t width = 0;  ///< In CSV, the number of cells in a row.
  std::size_t depth = 0;  ///< In XML, how deep the records are,
  XmlNames names{};       ///< which prefixes their ancestors declare,
  bool has_dtd = false;   ///< and whether the document names a DTD.
};

/// Whole records that follow each other in a feed. A chunk owns their text, so any thread can parse it.
struct Chunk {
  static constexpr std::size_t padding = 64;  ///< So many bytes can be read behind the last record.

  std::string text;
  std::vector<RawRecord> records;
  ChunkContext context;
  std::size_t part = 0;  ///< Which of the feed's files, pages or sheets the records are from.

  void add(std::string_view bytes, std::int64_t line, std::int64_t offset) {
    records.push_back({text.size(), bytes.size(), line, offset});
    text += bytes;
  }

  bool is_full() const { return text.size() >= window_size; }
  std::string_view bytes_of(const RawRecord& record) const {
    return {text.data() + record.begin, record.size};
  }

  /// While this stays the same, so does what the record means.
  Hash hash_of(const RawRecord& record) const { return pricefeed::hash_of(bytes_of(record), context.seed); }
};

}  // namespace pricefeed
