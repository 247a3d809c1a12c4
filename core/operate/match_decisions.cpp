#include "operate/match_decisions.hpp"

#include <fmt/core.h>

#include "catalog/rematching.hpp"
#include "inspect/match_words.hpp"
#include "inspect/status.hpp"
#include "mapping/dates.hpp"
#include "match/keys.hpp"
#include "model/request_error.hpp"
#include "store/state_folder.hpp"
#include "text/csv_writer.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

using Verb = MatchOrder::Verb;

constexpr auto verbs = std::to_array<std::string_view>({"pin", "forbid", "clear"});
constexpr std::array actions{Action::match_pin, Action::match_forbid, Action::match_clear};

/// Builds the index of titles before the write lock is taken, and keeps the catalogue as it is.
std::optional<File> ready_to_match(Store& store, bool accepts_titles) {
  if (!accepts_titles) {
    return std::nullopt;
  }
  File matching = store.folder().lock_matching();
  const Transaction snapshot = store.snapshot();
  catalog_titles(store);
  return matching;
}

/// The decisions about one shop that make one commit.
class DecisionBatch {
 public:
  DecisionBatch(Store& store, const Settings& settings, const std::string& shop, Time now)
      : store_(store),
        now_(now),
        accepts_titles_(settings.find(shop) && settings.find(shop)->accepts_titles()),
        lock_(store.folder(), (require_shop(store, settings, shop), shop)),
        matching_(ready_to_match(store, accepts_titles_)),
        transaction_(store.write(Store::Durability::full)),
        feed_(store.feeds().state_of(shop).key) {}

  /// `title`, if there is one, is what the offer was when this was decided. Nothing is changed when it
  /// throws.
  Override take(const MatchOrder& order, const std::string& title = "") {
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
                                     article_for(order, id, title)});
    } else if (store_.decisions().remove(feed_, id, order.product) == 0) {
      throw RequestError("Nothing is decided about {} {}{}.", order.shop, printable(id),
                         order.product.empty() ? "" : " and " + printable(order.product));
    }
    return record(entry);
  }

  Override undo(const MatchOrder& order, std::int64_t number) {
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
    return record(entry);
  }

  void commit() { transaction_.commit(); }

 private:
  /// A form that is sent twice, as by a double click, finds its own entry.
  std::optional<Override> done_already(const Override& entry) {
    const auto last = store_.overrides().last_match_of(feed_, entry.offer);
    const bool is_same = last && last->action == entry.action && last->detail == entry.detail &&
                         last->by.who == entry.by.who &&
                         std::chrono::abs(entry.time - last->time) <= Seconds(10);
    return is_same ? last : std::nullopt;
  }

  Override record(Override entry) {
    entry.number = store_.overrides().add(feed_, entry);
    OfferMatcher matcher(store_, feed_, accepts_titles_);
    rematch(store_, feed_, entry.offer, matcher, now_);
    return entry;
  }

  /// An order does not undo what happened after it was given.
  void check_is_informed(const MatchOrder& order, const std::string& id) {
    const std::string offer = fmt::format("{} {}", order.shop, printable(id));
    const auto refuse_for = [&](const Decision& other) {
      throw RequestError("{} has meanwhile been {} {} by {}.", offer,
                         other.is_pin ? "pinned to" : "forbidden for", printable(other.product),
                         printable(other.by.who));
    };
    const std::vector<Decision> decisions = store_.decisions().of(feed_, id);
    for (const Decision& other : decisions) {
      const bool is_undone = order.product.empty() || other.product == order.product ||
                             (other.is_pin && order.verb == Verb::pin);
      if (order.is_from_file && is_undone && other.time > order.time) {
        refuse_for(other);
      }
    }
    if (!order.shown_offer) {
      return;
    }
    const OfferStamp present = OfferStamp::of(store_, feed_, id);
    if (present.article != order.shown_offer->article) {
      throw RequestError("The shop has meanwhile changed or removed {}, so it may be another article.",
                         offer);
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

  Article article_for(const MatchOrder& order, const std::string& id, const std::string& title) {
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

  Store& store_;
  Time now_;
  bool accepts_titles_;
  FeedLock lock_;
  std::optional<File> matching_;
  Transaction transaction_;
  FeedKey feed_;
};

MatchOrder order_in(const ListRow& row, const Signature& by, Time now) {
  const auto cell = [&](std::string_view column) { return from_csv_text(row[column]); };
  const auto verb = verb_named(ascii_lower(row["decision"]));
  if (!verb) {
    throw RequestError("The decision is \"{}\", and not pin, forbid or clear.", printable(row["decision"]));
  }
  const auto time =
      row["time"].empty() ? now : parse_time(row["time"], DayEdge::start, cctz::utc_time_zone());
  if (!time || *time > now) {
    throw RequestError("\"{}\" is no past time, written as 2026-03-01T09:05:00Z.", printable(row["time"]));
  }
  return {*verb,
          cell("shop"),
          cell("offer"),
          cell("product"),
          {cell("who").empty() ? by.who : cell("who"), cell("note")},
          *time,
          true};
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

void export_decisions(Store& store, const std::string& shop,
                      const std::function<void(std::string_view)>& write) {
  const Transaction snapshot = store.snapshot();
  write("shop,offer,decision,product,who,time,note,title\n");
  for (const FeedState& feed : store.feeds().all()) {
    for (const Decision& one :
         shop.empty() || shop == feed.name ? store.decisions().all(feed.key) : std::vector<Decision>()) {
      write(fmt::format("{},{},{},{},{},{},{},{}\n", csv_text(feed.name), csv_text(one.offer),
                        one.pins()   ? "pin"
                        : one.is_pin ? "lapsed"
                                     : "forbid",
                        csv_text(one.product), csv_text(one.by.who), to_iso(one.time), csv_text(one.by.note),
                        csv_text(one.article.title)));
    }
  }
}

std::vector<ListRow> read_decisions(const std::filesystem::path& file) {
  return read_list(file, {{"shop"}, {"offer", "offer_id"}, {"decision"}, {"product", "product_id"}},
                   {{"who"}, {"time"}, {"note"}, {"title"}});
}

Loaded load_decisions(Store& store, const Settings& settings, const std::vector<ListRow>& rows,
                      const Signature& by, Time now) {
  constexpr std::size_t lines_per_commit = 1000;
  Loaded loaded;
  std::optional<DecisionBatch> batch;
  const auto commit = [&] {
    if (batch) {
      batch->commit();
    }
    batch.reset();
  };
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const ListRow& row = rows[at];
    if (at % lines_per_commit == 0 || row["shop"] != rows[at - 1]["shop"]) {
      commit();
    }
    try {
      if (row["decision"] == "lapsed") {
        ++loaded.lapsed;
      } else {
        const MatchOrder order = order_in(row, by, now);
        (batch ? *batch : batch.emplace(store, settings, order.shop, now))
            .take(order, from_csv_text(row["title"]));
        ++loaded.decisions;
      }
    } catch (const RequestError& error) {
      loaded.refused.push_back(fmt::format("Line {}: {}", row.line, error.what()));
    } catch (const SettingsError& error) {
      loaded.refused.push_back(fmt::format("Line {}: {}", row.line, error.what()));
    }
  }
  commit();
  return loaded;
}

}  // namespace pricefeed
