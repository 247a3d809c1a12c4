#pragma once

#include <vector>

#include "feed/doubt/survey_sample.hpp"
#include "import/stages/known_records.hpp"
#include "import/stages/opened_feed.hpp"

namespace pricefeed {

/// A record after parsing and mapping. It owns its text.
struct MappedRecord {
  Mapped mapped;
  std::int64_t line = 0;
  Hash source_hash = 0;  ///< 0 when the record has to be parsed again next time, even if it stays the same.
  Hash digest = 0;
  MatchKeys keys{};
  bool lacks_price_field = false;  ///< A push ends at such a record, and so does its batch.
  SurveySample sample{};
};

/// Some of a chunk's records, in their order.
struct MappedBatch {
  static constexpr HeadTable::Slot not_known = ~HeadTable::Slot{0};

  /// A known record was not parsed. Any other is the next of `records`.
  struct Entry {
    HeadTable::Slot known;
    std::int64_t line;
  };

  std::vector<Entry> entries;
  std::vector<MappedRecord> records;  ///< Any beyond the entries only keep their memory.
  bool ends_chunk = false;
  std::size_t part = 0;
};

/// Parses and maps chunks. ChunkMappers share nothing that changes, so each thread has its own.
class ChunkMapper {
 public:
  ChunkMapper(const OpenedFeed& feed, const KnownRecords& known);

  /// Takes the splitter's next chunk. False at the end of the feed.
  bool take_chunk(Splitter& splitter);

  /// Maps as much of that chunk as fits a batch.
  void fill(MappedBatch& batch);

  std::vector<std::string> names() const { return parser_->names(); }

 private:
  bool pass_over(Hash hash, std::int64_t line, MappedBatch& batch) const;
  void map(const Record& record, Hash hash, MappedRecord& result);

  const OpenedFeed& feed_;
  const KnownRecords& known_;
  std::unique_ptr<Parser> parser_;
  Mapper mapper_;
  SurveySampler sampler_;
  Chunk chunk_;
  std::vector<Hash> hashes_;  ///< Of the chunk's records.
  std::size_t next_raw_ = 0;
  std::size_t parsed_ = 0;  ///< How many records the last raw one gave, and which of them comes next.
  std::size_t next_parsed_ = 0;
};

}  // namespace pricefeed
