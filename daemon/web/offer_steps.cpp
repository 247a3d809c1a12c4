#include "inspect/suspects.hpp"
#include "model/request_error.hpp"
#include "operate/blocks.hpp"
#include "operate/match_decisions.hpp"
#include "place/matching.hpp"
#include "text/wording.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

// Blocking, releasing, and taking an offer off its product.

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
  Hash version() const { return record ? static_cast<Hash>(record->version.id) : 0; }

  std::string shop;
  std::string id;
  FeedState feed;
  std::optional<StoredRecord> record;
};

}  // namespace

Preview preview_block(Visit& visit) {
  const NamedOffer offer(visit);
  return {
      "Block " + offer.name(),
      "Block it",
      {offer.is_live() ? fmt::format("{} at {} goes offline at once.", offer.title(), offer.price(visit.now))
                       : "It is not online, and will not come online.",
       "It stays offline whatever the shop sends, until someone releases it."}};
}

void block_offer(Visit& visit) {
  const NamedOffer offer(visit);
  block(visit.store(), offer.shop, offer.id, visit.signature(), visit.now);
}

Preview preview_release(Visit& visit) {
  const NamedOffer offer(visit);
  Preview preview{
      "Release " + offer.name(), "Release it", {}, {{"shown_version", std::to_string(offer.version())}}};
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

void release_offer(Visit& visit) {
  const NamedOffer offer(visit);
  unblock(visit.store(), offer.shop, offer.id, visit.signature(), visit.now,
          static_cast<VersionId>(visit.shown("shown_version")));
}

Preview preview_take_off(Visit& visit) {
  const NamedOffer offer(visit);
  const auto product =
      offer.is_live() ? product_with(visit.store(), offer.record->head.product) : std::nullopt;
  if (!product) {
    throw RequestError("{} has no product.", offer.name());
  }
  const OfferStamp stamp = OfferStamp::of(visit.store(), offer.feed.key, offer.id);
  const std::string effect = effect_of_losing_product(visit, offer.feed, *offer.record);
  return {fmt::format("Take {} off its product", offer.name()),
          "Take it off",
          {fmt::format("{} leaves the page of {}, \"{}\", and is never matched to it again.", offer.title(),
                       printable(product->id), printable(product->title)),
           (effect.empty() ? "The offer is not blocked." : effect) +
               " Unless another product fits it, it goes to the review."},
          {{"product", product->id},
           {"shown_article", std::to_string(stamp.article)},
           {"shown_decisions", std::to_string(stamp.decisions)}}};
}

void take_off(Visit& visit) {
  decide_match(visit.store(), visit.settings(),
               {.verb = MatchOrder::Verb::forbid,
                .shop = visit.shop(),
                .offer = visit["id"],
                .product = visit["product"],
                .by = visit.signature(),
                .time = visit.now,
                .shown_offer = shown_stamp(visit)});
}

}  // namespace pricefeed::web
