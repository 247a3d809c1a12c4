#pragma once

#include "import/stages/chunk_mapper.hpp"
#include "import/stages/head_table.hpp"

namespace pricefeed {

/// Gives each seller's offer of an id a stored id of its own. The seller that had the id first keeps it
/// plain, and the others get `id@seller`. An offer keeps its stored id whoever comes and goes, so its
/// history, blocks and pins stay with it.
class SellerIds {
 public:
  SellerIds(Store& store, HeadTable& heads, const OpenedFeed& feed);

  /// Takes the records in the order of the feed, each just before the differ does.
  void assign(MappedRecord& record);

 private:
  bool may_have_plain_id(const MappedRecord& record, HeadTable::Slot slot);
  Hash stored_seller(HeadTable::Slot slot);

  Store& store_;
  HeadTable& heads_;
  const OpenedFeed& feed_;
  FeedKey key_;
  bool has_seller_field_ = false;
  LargeArray<Hash> claimed_by_;  ///< By slot: the seller that has won it in this import, or 0.
  Version version_;
};

/// The id under which an imported offer is stored.
std::string stored_id_of(const Offer& offer, HeadTable& heads);

}  // namespace pricefeed
