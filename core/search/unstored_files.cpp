#include "search/unstored_files.hpp"

#include "import/supplements.hpp"
#include "inspect/source_records.hpp"
#include "os/worker.hpp"
#include "store/feeds/supplements.hpp"
#include "store/search/findable_records.hpp"
#include "text/text.hpp"

namespace pricefeed {

UnstoredFiles::UnstoredFiles(Store& store, const FeedState& feed, ShopPointer shop)
    : feed_(feed.key), shop_(std::move(shop)), stamp_(shop_->reading_fingerprint) {
  if (feed.accepted && !feed.accepted->was_pushed()) {
    files_.push_back({feed.accepted->checksum, feed.accepted->charset, Outcome::published});
  }
  if (const auto verdict = store.feeds().verdict(feed.key);
      verdict && !is_accepted(verdict->report.outcome)) {
    files_.push_back({verdict->checksum, verdict->charset, verdict->report.outcome});
  }
  for (const Kept& file : files_) {
    stamp_ = hash_of(file.checksum, hash_of(name_of(file.outcome), stamp_));
  }
  stamp_ |= 1;
}

std::vector<UnstoredFiles> UnstoredFiles::all(Store& store, const Settings& settings) {
  std::vector<UnstoredFiles> found;
  for (const FeedKey key : FindableRecords(store).feeds_with_unstored()) {
    if (const FeedState feed = store.feeds().at(key); const ShopPointer shop = settings.find(feed.name)) {
      found.push_back({store, feed, shop});
    }
  }
  std::erase_if(found, [](const UnstoredFiles& one) { return one.files_.empty(); });
  return found;
}

std::int64_t UnstoredFiles::size(Store& store) const {
  std::int64_t bytes = 0;
  for (const Kept& kept : files_) {
    const auto file = store.folder().open_kept(shop_->id, kept.checksum);
    bytes += file ? content_size(*file) : 0;
  }
  for (const SupplementState& supplement : Supplements(store).of(feed_)) {
    const auto file = store.folder().open_kept(shop_->id, supplement.checksum);
    bytes += file ? content_size(*file) : 0;
  }
  return bytes;
}

void UnstoredFiles::for_each(Store& store, const std::stop_token& stop,
                             const std::function<void(const UnstoredRecord&, const Offer&)>& visit) const {
  Offer offer;
  for (const Kept& kept : files_) {
    const auto take = [&](const Mapped& mapped, const FieldValues& fields) {
      throw_if_stopped(stop);
      const bool is_usable = mapped.status == Mapped::Status::usable;
      const bool is_filtered =
          mapped.status == Mapped::Status::filtered || mapped.status == Mapped::Status::outranked;
      offer.id = mapped.offer.id;
      offer.title = title_in(mapped, fields);
      offer.brand = fields.first(Field::brand);
      offer.gtin = joined(fields.all(Field::gtin), "|", std::identity());
      offer.mpn = fields.first(Field::mpn);
      offer.url = fields.first(Field::url);
      const std::string_view state = is_filtered                 ? "filtered"
                                     : !is_usable                ? "skipped"
                                     : is_accepted(kept.outcome) ? "not imported"
                                                                 : name_of(kept.outcome);
      visit({feed_, offer.id, offer.title, std::string(state)}, offer);
    };
    if (const auto file = store.folder().open_kept(shop_->id, kept.checksum)) {
      for_each_unstored({store, *shop_, *file, kept.charset, overlays_for(store, *shop_, kept.checksum)},
                        take);
    }
  }
}

}  // namespace pricefeed
