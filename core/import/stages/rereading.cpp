#include "import/stages/rereading.hpp"

#include <algorithm>

#include "base/os/interrupted.hpp"
#include "base/text/wording.hpp"
#include "import/stages/head_table.hpp"
#include "import/stages/opened_feed.hpp"
#include "import/stages/seller_ids.hpp"
#include "import/stages/supplements.hpp"

namespace pricefeed {
namespace {

void compare_prices(const Offer& stored, const Offer& read, Time now, Tally& other_prices) {
  for (const auto price_of : {price_at, lowest_price}) {
    if (price_of(stored, now) != price_of(read, now) || stored.currency != read.currency) {
      return other_prices.add([&] {
        return fmt::format("{} from {} {} to {} {}", printable(stored.id, 60),
                           to_string(price_of(stored, now)), stored.currency, to_string(price_of(read, now)),
                           read.currency);
      });
    }
  }
}

}  // namespace

std::string_view obstacle_to_rereading(Store& store, const FeedState& feed) {
  const AcceptedFile& accepted = feed.accepted.value();
  const auto is_gone = [&](const std::string& checksum) {
    return !store.folder().open_kept(feed.name, checksum);
  };
  const auto has_lost_file = [&](const SupplementState& state) {
    return state.counts_for(accepted.checksum) && is_gone(state.checksum);
  };
  return is_gone(accepted.checksum) ? "its kept feed is gone, as after a restore"
         : accepted.fingerprint == 0
             ? "it was rolled back since its last accepted import; the next import mends that"
         : has_unapplied_supplement(store, feed.key)
             ? "a supplement has changed since its last accepted import"
         : std::ranges::any_of(Supplements(store).of(feed.key), has_lost_file)
             ? "the kept file of a supplement is gone, as after a restore"
             : "";
}

RereadResult reread_accepted_file(Store& store, const ShopSettings& shop, const FeedState& feed, Time now,
                                  const std::stop_token& stop) {
  const AcceptedFile& accepted = feed.accepted.value();
  const File file = store.folder().open_kept(feed.name, accepted.checksum).value();
  const OpenedFeed opened(file, accepted.charset, shop, store, now,
                          overlays_for(store, shop, accepted.checksum));
  TextPool ids;
  HeadTable heads(store, feed.key, Extent::whole, ids);
  RereadResult result;
  Reader reader = opened.reader();
  Mapper mapper = opened.mapper();
  Version stored;
  while (const Record* record = reader.next()) {
    throw_if_stopped(stop);
    const Mapped& mapped = mapper.map(*record);
    const auto slot = heads.find(stored_id_of(mapped.offer, heads));
    const bool is_stored = slot && heads[*slot].stored == Presence::usable;
    // An offer may have started or ended since it was imported.
    const bool is_excused = mapped.has_period && is_stored != (mapped.status == Mapped::Status::usable);
    if ((mapped.status != Mapped::Status::usable && !is_excused) || (slot && heads[*slot].is_claimed())) {
      continue;
    }
    if (!is_excused && (!is_stored || heads[*slot].digest != digest_of(mapped.offer))) {
      if (result.first_difference.empty()) {
        result.first_difference =
            fmt::format("{} at {} is not stored as it stands there", printable(mapped.offer.id),
                        line_in_words(record->line, opened.content().name_of_part(reader.part())));
      }
      if (!is_stored) {
        result.new_ids.add_id(mapped.offer.id);
      } else if (store.records().load(heads[*slot].version, stored)) {
        compare_prices(stored.offer, mapped.offer, now, result.other_prices);
      }
    }
    if (is_stored) {
      heads[*slot].fate = HeadTable::Fate::same;
    }
  }
  for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
    if (heads[slot].stored == Presence::usable && !heads[slot].is_claimed() && !heads[slot].is_made) {
      result.lost_ids.add_id(heads.id(slot));
    }
  }
  if (result.first_difference.empty() && result.lost_ids.count > 0) {
    result.first_difference = result.lost_ids.example + " is stored, and the file does not have it";
  }
  return result;
}

}  // namespace pricefeed
