#include "import/stages/chunk_mapper.hpp"

#include "import/stages/delta.hpp"
#include "rules/match/keys.hpp"

namespace pricefeed {

ChunkMapper::ChunkMapper(const OpenedFeed& feed, const KnownRecords& known)
    : feed_(feed),
      known_(known),
      parser_(feed.parser()),
      mapper_(feed.mapper()),
      sampler_(feed.plan(), feed.shop().mapping) {}

bool ChunkMapper::take_chunk(Splitter& splitter) {
  hashes_.clear();
  next_raw_ = 0;
  return splitter.next(chunk_);
}

void ChunkMapper::fill(MappedBatch& batch) {
  // Variants and relations can make offers far larger than their chunk.
  constexpr std::size_t most_bytes = std::size_t{1} << 20;
  while (hashes_.size() < chunk_.records.size()) {
    known_.expect(hashes_.emplace_back(chunk_.hash_of(chunk_.records[hashes_.size()])));
  }
  batch.entries.clear();
  batch.ends_chunk = false;
  batch.part = chunk_.part;
  std::size_t mapped = 0;
  for (std::size_t bytes = 0; bytes < most_bytes && !batch.ends_chunk;) {
    if (next_parsed_ < parsed_) {
      const std::size_t number = next_parsed_++;
      const Record& record = parser_->record(number);
      const Hash raw_hash = hashes_[next_raw_ - 1];
      const Hash hash = record.product == nullptr ? raw_hash : hash_of(std::to_string(number), raw_hash);
      if (!pass_over(hash, record.line, batch)) {
        MappedRecord& result =
            mapped < batch.records.size() ? batch.records[mapped] : batch.records.emplace_back();
        map(record, hash, result);
        batch.entries.push_back({MappedBatch::not_known, record.line});
        bytes += result.lacks_price_field ? most_bytes : sizeof result + footprint_of(result.mapped.offer);
        ++mapped;
      }
    } else if (next_raw_ == hashes_.size()) {
      batch.ends_chunk = true;
    } else if (const std::size_t at = next_raw_++; !pass_over(hashes_[at], chunk_.records[at].line, batch)) {
      parsed_ = parser_->parse(chunk_, chunk_.records[at]);
      next_parsed_ = 0;
    }
  }
  if (!batch.ends_chunk) {
    batch.records.resize(
        mapped);  // Long texts would otherwise stay allocated in every place that they ever had.
  }
}

bool ChunkMapper::pass_over(Hash hash, std::int64_t line, MappedBatch& batch) const {
  const auto slot = known_.find(hash);
  if (slot) {
    batch.entries.push_back({*slot, line});
  }
  return slot.has_value();
}

void ChunkMapper::map(const Record& record, Hash hash, MappedRecord& result) {
  const ShopSettings& shop = feed_.shop();
  Mapped& mapped = [&]() -> Mapped& {
    try {
      return mapper_.map(record);
    } catch (const Refusal& refusal) {
      throw refusal.reason.place.part.empty() ? refusal.in_part(feed_.content().name_of_part(chunk_.part))
                                              : refusal;
    }
  }();
  result.line = record.line;
  // A record is remembered only if passing over it would lose nothing.
  result.source_hash = mapped.faults.empty() && !mapped.depends_on_context ? hash : 0;
  if (mapped.status == Mapped::Status::usable) {
    result.digest = digest_of(mapped.offer);
    result.keys = shop.is_catalog() ? MatchKeys{} : keys_of_offer(mapped.offer);
  }
  result.lacks_price_field = shop.read.is_pushed && mapped.status == Mapped::Status::withdrawn &&
                             Delta::lacks_price_field(*parser_, feed_.plan());
  if (!shop.is_catalog()) {
    sampler_.take(*parser_, record, mapper_, mapped, result.sample);
  }
  std::swap(result.mapped, mapped);  // The mapper goes on with the memory of an earlier offer.
}

}  // namespace pricefeed
