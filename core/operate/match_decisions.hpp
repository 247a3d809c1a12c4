#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "inspect/offer_lookup.hpp"
#include "settings/list_file.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

// The operator's decisions on matches. They take effect at once. What cannot be done is a RequestError.

namespace pricefeed {

struct MatchOrder {
  enum class Verb : std::uint8_t { pin, forbid, clear };

  Verb verb = Verb::pin;
  std::string shop;
  std::string offer;  ///< Its id or GTIN.
  std::string
      product;  ///< May be empty for `clear`, which then takes back all that was decided about the offer.
  Signature by;
  Time time;
  bool is_from_file = false;  ///< Then it replaces no later decision.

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

/// Writes the decisions as CSV, a line at a time. An empty `shop` stands for all shops.
void export_decisions(Store& store, const std::string& shop,
                      const std::function<void(std::string_view)>& write);

struct Loaded {
  std::int64_t decisions = 0;
  std::int64_t lapsed = 0;
  std::vector<std::string> refused{};  ///< A message for each line that was not taken.
};

/// A file such as `export_decisions` writes.
std::vector<ListRow> read_decisions(const std::filesystem::path& file);

/// `by` and `now` count where a line names no one and no time.
Loaded load_decisions(Store& store, const Settings& settings, const std::vector<ListRow>& rows,
                      const Signature& by, Time now);

}  // namespace pricefeed
