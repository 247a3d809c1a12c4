#include "operate/actions/decision_lists.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/csv_writer.hpp"
#include "base/text/text.hpp"
#include "feed/mapping/dates.hpp"
#include "import/place/matching.hpp"
#include "model/request_error.hpp"
#include "operate/actions/product_decisions.hpp"

namespace pricefeed {

namespace {

/// In a file, this stands for the shop of a pin for a GTIN.
constexpr std::string_view all_shops = "*";

std::string word_for(Ignore::Scope scope) {
  return scope == Ignore::Scope::offer ? "ignore" : fmt::format("ignore {}", name_of(scope));
}

/// Takes decisions in commits of one shop each, and notes those that are refused.
class DecisionLoader {
 public:
  DecisionLoader(Store& store, const Settings& settings, Time now)
      : store_(store), settings_(settings), now_(now) {}

  DecisionBatch& batch_of(const std::string& shop) {
    constexpr int most_per_commit = 1000;
    if (std::exchange(shop_, shop) != shop || ++taken_ % most_per_commit == 0) {
      commit();
    }
    return batch_ ? *batch_ : batch_.emplace(store_, settings_, shop, now_);
  }

  void commit() {
    if (batch_) {
      batch_->commit();
    }
    batch_.reset();
  }

  /// `where` starts the message if `decide` refuses.
  template <class Decide>
  void attempt(const std::string& where, const Decide& decide) {
    try {
      decide();
      ++result.decisions;
    } catch (const RequestError& error) {
      result.refused.push_back(fmt::format("{}: {}", where, error.what()));
    } catch (const SettingsError& error) {
      result.refused.push_back(fmt::format("{}: {}", where, error.what()));
    }
  }

  LoadResult result;

 private:
  Store& store_;
  const Settings& settings_;
  Time now_;
  std::string shop_;
  int taken_ = 0;
  std::optional<DecisionBatch> batch_;
};

/// All of a line but its decision.
MatchOrder order_in(const ListRow& row, const Signature& by, Time now) {
  const auto cell = [&](std::string_view column) { return from_csv_text(row[column]); };
  const auto time =
      row["time"].empty() ? now : parse_time(row["time"], DayEdge::start, cctz::utc_time_zone());
  if (!time || *time > now) {
    throw RequestError("\"{}\" is no past time, written as 2026-03-01T09:05:00Z.", printable(row["time"]));
  }
  const Signature signature{cell("who").empty() ? by.who : cell("who"), cell("note")};
  return {{}, cell("shop"), cell("offer"), cell("product"), signature, *time, /*is_from_file=*/true};
}

void load_line(Store& store, const Settings& settings, DecisionLoader& loader, const ListRow& row,
               MatchOrder order) {
  const std::string word = ascii_lower(row["decision"]);
  for (const auto scope : {Ignore::Scope::offer, Ignore::Scope::brand, Ignore::Scope::category}) {
    if (word == word_for(scope)) {
      loader.batch_of(order.shop).set_ignored({scope, order.offer, order.by, order.time}, true);
      return;
    }
  }
  if (word == "create") {
    Offer wanted;
    wanted.title = from_csv_text(row["title"]);
    wanted.brand = from_csv_text(row["brand"]);
    wanted.category = from_csv_text(row["category"]);
    loader.commit();
    if (!product_with(store, order.product)) {
      create_product(store, settings, order, wanted);
    }
    return;
  }
  order.is_bulk = word == "accept";
  const auto verb = order.is_bulk ? MatchOrder::Verb::pin : verb_named(word);
  if (!verb) {
    throw RequestError("The decision is \"{}\", and not pin, forbid, clear, create, accept or ignore.",
                       printable(row["decision"]));
  }
  order.verb = *verb;
  if (order.shop == all_shops) {
    loader.commit();
    decide_gtin(store, order);
  } else {
    loader.batch_of(order.shop).take(order, from_csv_text(row["title"]));
  }
}

}  // namespace

void export_decisions(Store& store, const std::string& shop,
                      const std::function<void(std::string_view)>& write) {
  const Transaction snapshot = store.snapshot();
  const auto write_line = [&](const FeedState& feed, const Decision& one, std::string_view word,
                              const Offer& created = {}) {
    write(fmt::format("{},{},{},{},{},{},{},{},{},{}\n",
                      csv_text(feed.name == catalog_id ? all_shops : feed.name), csv_text(one.offer), word,
                      csv_text(one.product), csv_text(one.by.who), to_iso(one.time), csv_text(one.by.note),
                      csv_text(one.article.title), csv_text(created.brand), csv_text(created.category)));
  };
  std::vector<FeedState> feeds = store.feeds().all();
  std::erase_if(feeds, [&](const FeedState& feed) { return !shop.empty() && shop != feed.name; });
  write("shop,offer,decision,product,who,time,note,title,brand,category\n");
  for (const FeedState& feed : feeds) {  // These come first, since other lines may name their products.
    for (const Override& entry : store.overrides().recent(feed.key, std::nullopt, INT64_MAX)) {
      if (const auto product =
              entry.action == Action::match_create ? product_with(store, entry.detail) : std::nullopt) {
        write_line(feed, {entry.offer, product->id, false, entry.by, entry.time, {"", product->title, ""}},
                   "create", *product);
      }
    }
  }
  for (const FeedState& feed : feeds) {
    for (const Decision& one : store.decisions().all(feed.key)) {
      write_line(feed, one, !one.is_pin ? "forbid" : !one.pins() ? "lapsed" : one.is_bulk ? "accept" : "pin");
    }
    for (const Ignore& one : Ignores(store).all(feed.key)) {
      write_line(feed, {one.value, "", false, one.by, one.time}, word_for(one.scope));
    }
  }
}

std::vector<ListRow> read_decisions(const std::filesystem::path& file) {
  return read_list(file, {{"shop"}, {"offer", "offer_id"}, {"decision"}, {"product", "product_id"}},
                   {{"who"}, {"time"}, {"note"}, {"title"}, {"brand"}, {"category"}});
}

LoadResult load_decisions(Store& store, const Settings& settings, const std::vector<ListRow>& rows,
                          const Signature& by, Time now) {
  DecisionLoader loader(store, settings, now);
  for (const ListRow& row : rows) {
    if (row["decision"] == "lapsed") {
      ++loader.result.lapsed;
    } else {
      loader.attempt(fmt::format("Line {}", row.line),
                     [&] { load_line(store, settings, loader, row, order_in(row, by, now)); });
    }
  }
  loader.commit();
  return loader.result;
}

LoadResult accept_suggestions(Store& store, const Settings& settings, std::vector<SureSuggestion> suggestions,
                              const Signature& by, Time found_at) {
  std::ranges::stable_sort(suggestions, {}, &SureSuggestion::shop);
  DecisionLoader loader(store, settings, found_at);
  for (const SureSuggestion& one : suggestions) {
    loader.attempt(fmt::format("{} {}", one.shop, printable(one.offer)), [&] {
      loader.batch_of(one.shop).take(
          {MatchOrder::Verb::pin, one.shop, one.offer, one.product, by, found_at, true, true}, one.title);
    });
  }
  loader.commit();
  return loader.result;
}

}  // namespace pricefeed
