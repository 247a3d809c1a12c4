#include "operate/match_decisions.hpp"

#include <fmt/core.h>

#include "inspect/status.hpp"
#include "match/keys.hpp"
#include "model/request_error.hpp"
#include "place/market_review.hpp"
#include "place/matching.hpp"
#include "place/place.hpp"
#include "store/records/bookmarks.hpp"
#include "store/review/review_queue.hpp"
#include "store/state_folder.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

using Verb = MatchOrder::Verb;

constexpr auto verbs = std::to_array<std::string_view>({"pin", "forbid", "clear"});
constexpr std::array actions{Action::match_pin, Action::match_forbid, Action::match_clear};

/// Builds the indexes of titles before the write lock is taken.
SiteTitles titles_for(Store& store, bool accepts_titles) {
  const Transaction snapshot = store.snapshot();
  return accepts_titles ? SiteTitles::of(store) : SiteTitles{};
}

}  // namespace

std::string_view name_of(Verb verb) {
  return verbs.at(static_cast<std::size_t>(verb));
}

std::optional<Verb> verb_named(std::string_view name) {
  const auto* verb = std::ranges::find(verbs, name);
  return verb == verbs.end() ? std::nullopt : std::optional(static_cast<Verb>(verb - verbs.begin()));
}

Override decide_match(Store& store, const Settings& settings, const MatchOrder& order) {
  DecisionBatch batch(store, settings, order.shop, order.time);
  Override entry = batch.take(order);
  batch.commit();
  return entry;
}

Override undo_match(Store& store, const Settings& settings, const MatchOrder& order, std::int64_t entry) {
  DecisionBatch batch(store, settings, order.shop, order.time);
  Override undone = batch.undo(order, entry);
  batch.commit();
  return undone;
}

DecisionBatch::DecisionBatch(Store& store, const Settings& settings, const std::string& shop, Time now)
    : store_(store),
      shop_(shop),
      now_(now),
      threshold_(settings.find(shop) ? settings.find(shop)->title_threshold() : std::nullopt),
      lock_(store.folder(), (require_shop(store, settings, shop), shop)),
      matching_(threshold_ ? std::optional(store.folder().lock_matching()) : std::nullopt),
      titles_(titles_for(store, threshold_.has_value())),
      transaction_(store.write(Store::Durability::full)),
      feed_(store.feeds().state_of(shop).key) {}

void DecisionBatch::commit() {
  review_markets(store_, now_);
  transaction_.commit();
}

Override DecisionBatch::set_ignored(Ignore ignore, bool is_ignored) {
  const bool is_offer = ignore.scope == Ignore::Scope::offer;
  if (is_offer && (is_ignored || !Ignores(store_).covers(feed_, ignore.value, "", ""))) {
    ignore.value = offer_named(store_, shop_, ignore.value);
  }
  if (comparable(ignore.scope, ignore.value).empty()) {
    throw RequestError("Name the {} to ignore.", name_of(ignore.scope));
  }
  if (is_ignored) {
    Ignores(store_).put(feed_ = store_.feeds().create(shop_).key, ignore);
  } else if (!Ignores(store_).remove(feed_, ignore)) {
    throw RequestError("The {} \"{}\" of {} is not ignored.", name_of(ignore.scope), printable(ignore.value),
                       shop_);
  }
  Override entry{is_ignored ? Action::match_ignore : Action::match_clear, ignore.by, ignore.time,
                 is_offer ? ignore.value : "",
                 is_offer ? "" : fmt::format("{} {}", name_of(ignore.scope), printable(ignore.value))};
  entry.number = store_.overrides().add(feed_, entry);
  return entry;
}

Override DecisionBatch::take(const MatchOrder& order, const std::string& title) {
  const bool is_decided = order.verb == Verb::clear && !store_.decisions().of(feed_, order.offer).empty();
  const std::string id = is_decided ? order.offer : offer_named(store_, order.shop, order.offer);
  const Override entry{actions.at(static_cast<std::size_t>(order.verb)), order.by, order.time, id,
                       order.product};
  if (const auto first = order.shown_offer ? done_already(entry) : std::nullopt) {
    return *first;
  }
  check_is_informed(order, id);
  if (order.verb != Verb::clear) {
    store_.decisions().put(feed_, {id, order.product, order.verb == Verb::pin, order.by, order.time,
                                   article_for(order, id, title), "", order.is_bulk});
  } else if (const bool was_ignored =
                 order.product.empty() && Ignores(store_).remove(feed_, {Ignore::Scope::offer, id});
             store_.decisions().remove(feed_, id, order.product) == 0 && !was_ignored) {
    throw RequestError("Nothing is decided about {} {}{}.", order.shop, printable(id),
                       order.product.empty() ? "" : " and " + printable(order.product));
  }
  return record(entry);
}

Override DecisionBatch::undo(const MatchOrder& order, std::int64_t number) {
  const Override last = store_.overrides().last_match_of(feed_, order.offer).value_or(Override{});
  const Override entry{Action::match_undo, order.by, order.time, order.offer, last.detail};
  if (const auto first = done_already(entry)) {
    return *first;
  }
  check_is_informed(order, order.offer);
  if (last.number != number || (last.action != Action::match_pin && last.action != Action::match_forbid)) {
    throw RequestError("Something else has meanwhile been decided about {} {}.", order.shop,
                       printable(order.offer));
  }
  store_.decisions().undo_put(feed_, order.offer, last.detail);
  for (const Decision& restored : store_.decisions().of(feed_, order.offer)) {
    if (restored.pins() && !product_with(store_, restored.product)) {
      store_.decisions().lapse_pin_of(feed_, order.offer, "that product then left the catalogue");
    }
  }
  return record(entry);
}

/// A form that is sent twice, as by a double click, finds its own entry.
std::optional<Override> DecisionBatch::done_already(const Override& entry) {
  const auto last = store_.overrides().last_match_of(feed_, entry.offer);
  const bool is_same = last && last->action == entry.action && last->detail == entry.detail &&
                       last->by.who == entry.by.who &&
                       std::chrono::abs(entry.time - last->time) <= Seconds(10);
  return is_same ? last : std::nullopt;
}

Override DecisionBatch::record(Override entry) {
  entry.number = store_.overrides().add(feed_, entry);
  if (entry.action == Action::match_clear || entry.action == Action::match_undo) {
    Bookmarks(store_, Bookmarks::Work::grouping).set(feed_, std::nullopt);  // A forbid may have gone.
  }
  Placements offers{feed_, now_};
  if (const auto head = store_.records().head(feed_, entry.offer); head && head->digest) {
    Placement& offer = offers.add(*head);
    offer.needs_match = true;
    place(store_, offers, {.title_threshold = threshold_, .titles = titles_});
    commit_placements(store_, offers);
    if (Bookmarks(store_, Bookmarks::Work::review).of(feed_)) {
      ReviewQueue(store_).mark_due({feed_, entry.offer}, !offer.is_matched());
    }
  }
  return entry;
}

/// An order does not undo what happened after it was given.
void DecisionBatch::check_is_informed(const MatchOrder& order, const std::string& id) {
  const std::string offer = fmt::format("{} {}", order.shop, printable(id));
  const auto refuse_for = [&](const Decision& other) {
    throw RequestError("{} has meanwhile been {} {} by {}.", offer,
                       other.is_pin ? "pinned to" : "forbidden for", printable(other.product),
                       printable(other.by.who));
  };
  const std::vector<Decision> decisions = store_.decisions().of(feed_, id);
  for (const Decision& other : decisions) {
    const bool is_undone =
        order.product.empty() || other.product == order.product || (other.is_pin && order.verb == Verb::pin);
    if (order.is_from_file && is_undone && other.time > order.time) {
      refuse_for(other);
    }
  }
  if (!order.shown_offer) {
    return;
  }
  const OfferStamp present = OfferStamp::of(store_, feed_, id);
  if (present.article != order.shown_offer->article) {
    throw RequestError("The shop has meanwhile changed or removed {}, so it may be another article.", offer);
  }
  if (present.decisions != order.shown_offer->decisions) {
    const Override last = store_.overrides().last_match_of(feed_, id).value_or(Override{});
    if (const auto newest = std::ranges::find(decisions, last.detail, &Decision::product);
        newest != decisions.end()) {
      refuse_for(*newest);
    }
    throw RequestError("The match of {} has meanwhile changed.", offer);
  }
}

Article DecisionBatch::article_for(const MatchOrder& order, const std::string& id, const std::string& title) {
  const auto product = product_with(store_, order.product);
  if (!product) {
    throw RequestError("The catalogue has no product \"{}\".", printable(order.product));
  }
  if (order.shown_product && order.shown_product != stamp_of(*product)) {
    throw RequestError("The product {} has meanwhile changed, and is now \"{}\".", printable(order.product),
                       printable(product->title));
  }
  const auto offer = store_.records().live(feed_, id);
  if (!offer) {
    throw RequestError("{} no longer offers {}.", order.shop, printable(id));
  }
  if (order.verb == Verb::pin && !title.empty() &&
      !is_same_article({"", title, ""}, {"", offer->title, ""})) {
    throw RequestError(R"({} {} is now "{}", and was "{}".)", order.shop, printable(id),
                       printable(offer->title), printable(title));
  }
  return article_of(*offer);
}

}  // namespace pricefeed
