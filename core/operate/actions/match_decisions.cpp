#include "operate/actions/match_decisions.hpp"

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "import/place/market_review.hpp"
#include "import/place/matching.hpp"
#include "import/place/place.hpp"
#include "model/request_error.hpp"
#include "operate/inspect/status.hpp"
#include "rules/match/keys.hpp"
#include "store/records/bookmarks.hpp"
#include "store/review/review_queue.hpp"
#include "store/state_folder.hpp"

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
  check_is_newest(order, id);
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

void DecisionBatch::restore(const std::string& offer, const std::vector<Decision>& decisions,
                            const Signature& by) {
  store_.decisions().remove(feed_, offer, "");
  for (const Decision& decision : decisions) {
    store_.decisions().put(feed_, decision);
    if (decision.pins() && !product_with(store_, decision.product)) {
      store_.decisions().lapse_pin_of(feed_, offer, "that product then left the catalogue");
    }
  }
  record({Action::match_undo, by, now_, offer});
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

/// A line of a file does not undo what was decided after its time.
void DecisionBatch::check_is_newest(const MatchOrder& order, const std::string& id) {
  for (const Decision& other : store_.decisions().of(feed_, id)) {
    const bool is_undone =
        order.product.empty() || other.product == order.product || (other.is_pin && order.verb == Verb::pin);
    if (order.is_from_file && is_undone && other.time > order.time) {
      throw RequestError("{} {} has meanwhile been {} {} by {}.", order.shop, printable(id),
                         other.is_pin ? "pinned to" : "forbidden for", printable(other.product),
                         printable(other.by.who));
    }
  }
}

Article DecisionBatch::article_for(const MatchOrder& order, const std::string& id, const std::string& title) {
  const auto product = product_with(store_, order.product);
  if (!product) {
    throw RequestError("The catalogue has no product \"{}\".", printable(order.product));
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
