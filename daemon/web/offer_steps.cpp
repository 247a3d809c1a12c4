#include "base/text/wording.hpp"
#include "import/place/matching.hpp"
#include "model/request_error.hpp"
#include "operate/actions/blocks.hpp"
#include "operate/inspect/suspects.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

// Blocking and releasing an offer, and the preview of taking it off its product.

namespace {

/// The offer that the request names, which need not be stored.
struct NamedOffer {
  explicit NamedOffer(Visit& visit)
      : shop(visit.shop()),
        id(visit["id"]),
        feed(visit.store().feeds().state_of(shop)),
        record(visit.store().records().current(feed.key, id)) {
    if (shop == catalog_id || id.empty() || feed.key == 0) {
      throw PageError(404, "There is no such offer.");
    }
  }

  bool is_live() const { return record && !record->version.deleted; }
  std::string name() const { return fmt::format("{} {}", shop, printable(id, 60)); }
  std::string title() const {
    return is_live() ? fmt::format("\"{}\"", printable(record->version.offer.title)) : "It";
  }
  std::string price(Time now) const {
    return is_live() ? price_text(as_published(record->version.offer, now)) : "";
  }

  /// What puts its block and its hold back as they are now.
  std::function<void(Visit&)> way_back(Visit& visit) const {
    return
        [shop = shop, id = id, before = BlockAndHold::of(visit.store(), feed, id, visit.now)](Visit& later) {
          restore_restraint(later.store(), shop, id, before, later.signature(), later.now);
        };
  }

  std::string shop;
  std::string id;
  FeedState feed;
  std::optional<StoredRecord> record;
};

}  // namespace

Preview preview_block(Visit& visit) {
  const NamedOffer offer(visit);
  return {"Block " + offer.name(),
          "Block it",
          {offer.is_live() && !offer.record->offline_reason(offer.feed, visit.now)
               ? fmt::format("{} at {} goes offline at once.", offer.title(), offer.price(visit.now))
               : "It is not online, and will not come online.",
           "It stays offline whatever the shop sends, until someone releases it."}};
}

ActionNotice block_offer(Visit& visit) {
  const NamedOffer offer(visit);
  ActionNotice deed{.words = fmt::format("Blocked, and offline: {}.", offers_in_words(visit)),
                    .undo = offer.way_back(visit)};
  return block(visit.store(), offer.shop, offer.id, visit.signature(), visit.now)
             ? deed
             : throw RequestError("{} is blocked already.", offer.name());
}

Preview preview_release(Visit& visit) {
  const NamedOffer offer(visit);
  Preview preview{"Release " + offer.name(), "Release it", {}};
  const bool is_blocked = visit.store().overrides().is_blocked(offer.feed.key, offer.id);
  if (is_blocked) {
    preview.effects.emplace_back("The block is lifted.");
  }
  if (const auto suspect = suspect_of(visit.store(), offer.feed, offer.id, visit.now);
      suspect && (suspect->is_withheld || !is_blocked)) {
    preview.effects.push_back(suspect->in_words());
    preview.effects.emplace_back(
        "You say that this price is right, so it is not held against the offer again.");
  }
  if (preview.effects.empty()) {
    throw RequestError("{} is neither blocked nor withheld, and its price is not suspect.", offer.name());
  }
  if (offer.is_live() && offer.feed.expires_at() > visit.now) {
    preview.effects.push_back(fmt::format("{} is then online at {}.", offer.title(), offer.price(visit.now)));
  }
  return preview;
}

ActionNotice release_offer(Visit& visit) {
  const NamedOffer offer(visit);
  auto undo = offer.way_back(visit);
  if (const auto [was_blocked, was_withheld, was_suspect] =
          unblock(visit.store(), offer.shop, offer.id, visit.signature(), visit.now);
      !was_blocked && !was_withheld && !was_suspect) {
    throw RequestError("{} is neither blocked nor withheld, and its price is not suspect.", offer.name());
  }
  const auto record = visit.store().records().current(offer.feed.key, offer.id);
  const bool is_online = record && !record->offline_reason(offer.feed, visit.now);
  return {
      .words = fmt::format("Released{}: {}.",
                           is_online ? ", and online at " + offer.price(visit.now) : ", though not online",
                           offers_in_words(visit)),
      .undo = std::move(undo)};
}

Preview preview_take_off(Visit& visit) {
  const NamedOffer offer(visit);
  const auto product =
      offer.is_live() ? product_with(visit.store(), offer.record->head.product) : std::nullopt;
  if (!product) {
    throw RequestError("{} has no product.", offer.name());
  }
  const std::string effect = effect_of_losing_product(visit, offer.feed, *offer.record);
  return {fmt::format("Take {} off its product", offer.name()),
          "Take it off",
          {fmt::format("{} leaves the page of {}, \"{}\", and is never matched to it again.", offer.title(),
                       printable(product->id), printable(product->title)),
           (effect.empty() ? "The offer is not blocked." : effect) +
               " Unless another product fits it, it goes to the review."},
          {{"product", product->id}}};
}

}  // namespace pricefeed::web
