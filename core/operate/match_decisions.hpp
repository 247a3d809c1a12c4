#pragma once

#include <string>

#include "inspect/offer_lookup.hpp"
#include "place/site_titles.hpp"
#include "settings/settings.hpp"
#include "store/review/ignores.hpp"
#include "store/store.hpp"

// The operator's decisions on matches. They take effect at once. What cannot be done is a RequestError.

namespace pricefeed {

struct MatchOrder {
  enum class Verb : std::uint8_t { pin, forbid, clear };

  Verb verb = Verb::pin;
  std::string shop;
  std::string offer;    ///< Its id or GTIN.
  std::string product;  ///< If empty, `clear` takes back all decisions about the offer.
  Signature by;
  Time time;
  bool is_from_file = false;  ///< Then it replaces no later decision.
  bool is_bulk = false;       ///< A pin that no person has looked at, and that therefore does not teach.

  // An order from a page is refused when the offer or the product is no longer as it was shown.
  std::optional<OfferStamp> shown_offer{};
  std::optional<Hash> shown_product{};
};

std::string_view name_of(MatchOrder::Verb verb);
std::optional<MatchOrder::Verb> verb_named(std::string_view name);

/// Returns its entry among the overrides.
Override decide_match(Store& store, const Settings& settings, const MatchOrder& order);

/// Takes back the pin or forbid with that entry's number, and restores what it replaced. `order` names the
/// offer. Returns the new entry.
Override undo_match(Store& store, const Settings& settings, const MatchOrder& order, std::int64_t entry);

/// The decisions about one shop that make one commit.
class DecisionBatch {
 public:
  DecisionBatch(Store& store, const Settings& settings, const std::string& shop, Time now);

  /// `title`, if there is one, is what the offer was when this was decided. Nothing is changed when it
  /// throws.
  Override take(const MatchOrder& order, const std::string& title = "");
  Override undo(const MatchOrder& order, std::int64_t number);

  /// Takes offers out of the review, or with `false` brings them back. An offer may be named by its GTIN.
  Override set_ignored(Ignore ignore, bool is_ignored);

  void commit();

 private:
  std::optional<Override> done_already(const Override& entry);
  Override record(Override entry);
  void check_is_informed(const MatchOrder& order, const std::string& id);
  Article article_for(const MatchOrder& order, const std::string& id, const std::string& title);

  Store& store_;
  std::string shop_;
  Time now_;
  std::optional<float> threshold_;
  FeedLock lock_;
  std::optional<File> matching_;  ///< Keeps the catalogue as `titles_` have it.
  SiteTitles titles_;
  Transaction transaction_;
  FeedKey feed_;
};

}  // namespace pricefeed
