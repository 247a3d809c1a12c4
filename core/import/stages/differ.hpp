#pragma once

#include "import/stages/chunk_mapper.hpp"
#include "import/stages/diff.hpp"

namespace pricefeed {

/// Takes records in the order of their feed, and gives each head its fate. The first record with an id wins
/// it. It knows nothing of prices or of the database.
class RecordComparer {
 public:
  using Slot = HeadTable::Slot;

  RecordComparer(HeadTable& heads, Diff& diff, Time now, Seconds price_grace)
      : diff_(diff), heads_(heads), now_(now), price_grace_(price_grace) {}

  /// A record that was passed over still claims its id.
  void take_known(std::span<const MappedBatch::Entry> known);

  /// Returns the slot that the record has won; nothing when it gives no offer.
  std::optional<Slot> take(const MappedRecord& record);

  /// Once all records are taken: each live head that none has claimed lingers or is removed. `remove` is
  /// called for the latter.
  void let_go_of_the_rest(const std::function<void(Slot)>& remove);

 private:
  bool claim(Slot slot, std::int64_t line);
  void skip(const MappedRecord& record);
  void warn_of(const MappedRecord& record);

  Diff& diff_;
  HeadTable& heads_;
  Time now_;
  Seconds price_grace_;
};

}  // namespace pricefeed
