#include "import/stages/seller_ids.hpp"

#include <algorithm>

#include "feed/mapping/feed_names.hpp"

namespace pricefeed {

SellerIds::SellerIds(Store& store, HeadTable& heads, const OpenedFeed& feed)
    : store_(store), heads_(heads), feed_(feed), key_(store.feeds().state_of(feed.shop().id).key) {
  const FeedNames names(feed.layout().fields, {}, feed.layout().format, "");
  has_seller_field_ = std::ranges::any_of(feed.plan().sources_of(Field::seller), [&](std::size_t source) {
    return names.has(feed.plan().sources[source]);
  });
}

void SellerIds::assign(MappedRecord& record) {
  Offer& offer = record.mapped.offer;
  if ((offer.seller.empty() && !has_seller_field_) || record.mapped.status == Mapped::Status::no_id) {
    return;
  }
  std::string own_id = id_with_seller(offer.id, offer.seller);
  const auto plain = heads_.find(offer.id);
  if (heads_.find(own_id) || (plain && !may_have_plain_id(record, *plain))) {
    offer.id = std::move(own_id);
  } else if (record.mapped.status == Mapped::Status::usable) {
    const HeadTable::Slot slot = plain.value_or(heads_.size());
    while (claimed_by_.size() <= slot) {
      claimed_by_.push_back(0);
    }
    claimed_by_[slot] = hash_of(offer.seller);
  }
}

bool SellerIds::may_have_plain_id(const MappedRecord& record, HeadTable::Slot slot) {
  const Offer& offer = record.mapped.offer;
  const HeadTable::Entry& entry = heads_[slot];
  if (record.mapped.status == Mapped::Status::usable && entry.digest == record.digest) {
    return true;
  }  // The digest covers the seller.
  const Hash holder =
      slot < claimed_by_.size() && claimed_by_[slot] != 0 ? claimed_by_[slot] : stored_seller(slot);
  if (holder == hash_of(offer.seller) || entry.is_claimed()) {
    return holder == hash_of(offer.seller);
  }
  // A block is about its seller's offer, so that keeps the id.
  if (holder != hash_of("") && store_.overrides().is_blocked(key_, offer.id)) {
    return false;
  }
  // The id passes to another seller if that is its only one, or if the shop named none before.
  const OpenedFeed::Sellers sellers = feed_.sellers_of(offer.id);
  return record.mapped.status != Mapped::Status::filtered &&
         (!sellers.are_several || (holder == hash_of("") && !sellers.has_blank));
}

Hash SellerIds::stored_seller(HeadTable::Slot slot) {
  Records records = store_.records();
  const bool is_kept = records.load(heads_[slot].version, version_) &&
                       (!version_.deleted || records.load(version_.previous, version_));
  return hash_of(is_kept ? version_.offer.seller : "");
}

std::string stored_id_of(const Offer& offer, HeadTable& heads) {
  std::string own_id = id_with_seller(offer.id, offer.seller);
  return heads.find(own_id) ? own_id : offer.id;
}

}  // namespace pricefeed
