#include "import/catalog/catalog_edit.hpp"

#include "import/catalog/catalog_impact.hpp"
#include "import/place/market_review.hpp"
#include "store/catalog/product_summaries.hpp"
#include "store/records/record_writer.hpp"

namespace pricefeed {

static FeedKey swept_catalog(Store& store) {
  if (!store.feeds().find(catalog_id)) {
    Transaction transaction = store.write(Store::Durability::lazy);
    store.feeds().create(catalog_id);
    transaction.commit();
  }
  const FeedKey feed = store.feeds().catalog().key;
  VersionStager::discard_staged(store, feed);
  return feed;
}

CatalogEdit::CatalogEdit(Store& store, std::int64_t most_products, const std::stop_token& stop)
    : store_(store),
      lock_(store.folder(), std::string(catalog_id), stop),
      feed_(swept_catalog(store)),
      aliases_(store.product_keys().brand_aliases()),
      stager_(store, feed_, most_products) {
  changes_.has_own_keys = true;
}

void CatalogEdit::put(MadeProduct made, Offer values, const std::optional<ProductEdit>& edit) {
  Offer product = std::move(values);
  const ProductEdit edited = edit ? *edit : MadeProducts(store_).edit_of(made.id);
  for (std::size_t at = 0; const std::string& value : edited.values) {
    std::string& field = product.*ProductEdit::fields.at(at++);
    field = value.empty() ? field : value;
  }
  made.is_live = true;
  // Its past comes back from a successor that has since left the catalogue. Of several that return, the first
  // by id gets it, so a GTIN's product goes before one from titles.
  if (const std::string successor = MadeProducts(store_).moved_to(made.id);
      !successor.empty() && !store_.records().live(feed_, successor)) {
    std::string& heir = changes_.successors[successor];
    heir = heir.empty() ? made.id : std::min(heir, made.id);
  }
  stage({std::move(made), "", edit}, &product);
}

void CatalogEdit::retire(MadeProduct made, const std::string& successor) {
  made.is_live = false;
  if (!successor.empty()) {
    changes_.successors[made.id] = successor;
  }
  stage({std::move(made), successor}, nullptr);
}

void CatalogEdit::stage(Entry entry, const Offer* values) {
  const auto current = store_.records().current(feed_, entry.made.id);
  const Offer* before = current && !current->version.deleted ? &current->version.offer : nullptr;
  const auto digest = [](const Offer* product) {
    return product != nullptr ? std::optional(digest_of(*product)) : std::nullopt;
  };
  if (digest(before) != digest(values)) {
    Offer tombstone;
    tombstone.id = entry.made.id;
    const Offer& after = values != nullptr ? *values : tombstone;
    note_product_change(changes_, aliases_, before, after, values == nullptr, KeyOwner::made, KeyOwner::made);
    products_.records.push_back(
        Placement{.record = current ? current->head.record : ++last_number_,
                  .id = products_.texts.add(after.id),
                  .version = stager_.add(after, current ? &current->version : nullptr, values == nullptr),
                  .digest = digest_of(after),
                  .was = current ? current->head.presence() : Presence::absent,
                  .is_removed = values == nullptr,
                  .has_new_version = true});
  } else if (values != nullptr && !entry.edit && MadeProducts(store_).find(entry.made.id) == entry.made) {
    return;
  }
  entries_.push_back(std::move(entry));
}

void CatalogEdit::commit(Time now, const std::function<void()>& also) {
  stager_.finish();
  complete_changes(store_, changes_);
  const File matching = store_.folder().lock_matching();
  CatalogImpact impact;
  // Each look takes in only the shops that have changed since the one before.
  for (int looks = 0; looks < 2; ++looks) {
    const Transaction snapshot = store_.snapshot();
    impact.refresh(store_, changes_, now);
  }
  Transaction transaction = store_.write(Store::Durability::full);
  impact.refresh(store_, changes_, now);
  if (changes_.has_categories) {
    ProductSummaries(store_).enable();
  }
  for (const Entry& entry : entries_) {
    MadeProducts(store_).put(entry.made, entry.moved_to);
    entry.edit ? MadeProducts(store_).put_edit(entry.made.id, *entry.edit) : void();
  }
  products_.now = now;
  products_.batch = stager_.batch();
  products_.sort();
  RecordWriter(store_).write(products_);
  impact.apply(store_, changes_, now);
  if (!entries_.empty() && !store_.feeds().at(feed_).accepted) {
    store_.feeds().confirm(feed_, now);
  }
  if (also) {
    also();
  }
  review_markets(store_, now);
  transaction.commit();
}

}  // namespace pricefeed
