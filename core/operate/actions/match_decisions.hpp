#pragma once

#include <string>

#include "import/place/site_titles.hpp"
#include "operate/inspect/offer_lookup.hpp"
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
};

std::string_view name_of(MatchOrder::Verb verb);
std::optional<MatchOrder::Verb> verb_named(std::string_view name);

/// Returns its entry among the overrides.
Override decide_match(Store& store, const Settings& settings, const MatchOrder& order);

/// The decisions about one shop that make one commit.
class DecisionBatch {
 public:
  DecisionBatch(Store& store, const Settings& settings, const std::string& shop, Time now);

  /// `title`, if there is one, is what the offer was when this was decided. Nothing is changed when it
  /// throws.
  Override take(const MatchOrder& order, const std::string& title = "");

  /// Makes these the decisions about the offer again.
  void restore(const std::string& offer, const std::vector<Decision>& decisions, const Signature& by);

  /// Takes offers out of the review, or with `false` brings them back. An offer may be named by its GTIN.
  Override set_ignored(Ignore ignore, bool is_ignored);

  void commit();

 private:
  Override record(Override entry);
  void check_is_newest(const MatchOrder& order, const std::string& id);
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
