#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "operate/inspect/held_samples.hpp"
#include "operate/inspect/status.hpp"
#include "operate/onboard/check.hpp"
#include "operate/search/search.hpp"
#include "store/records/rollbacks.hpp"
#include "web/paging.hpp"
#include "web/visit.hpp"

// What several pages show, as the data that their partials take.
namespace pricefeed::web {

/// The text as it is, except that in the mapping editor it speaks of the form.
std::string advice(const Visit& visit, std::string_view text);

/// "19.90", or "1990" in a currency without cents.
std::string amount_text(Money amount, std::string_view currency);

/// "19.90 EUR"
std::string price_text(const Offer& offer);
std::string availability_text(const Offer& offer);

/// The address if it is http or https, and else nothing.
std::string web_link(const std::string& address);

/// Which of a feed's runs were rollbacks, and which are undone by one.
class RunMarks {
 public:
  RunMarks(Store& store, FeedKey feed);

  bool is_undone(RunId run) const { return rollbacks_.is_undone(run); }
  /// Adds what the partial `run_marks` takes.
  PageData& add_to(PageData& row, RunId run) const;

 private:
  Rollbacks rollbacks_;
  std::map<RunId, std::string> targets_;
};

/// A badge's word for why an offer is not online.
std::string_view offline_word(std::optional<OfflineReason> reason);

/// Says that an offer goes online once it has no product. Empty unless only the other shops' prices keep it
/// offline.
std::string effect_of_losing_product(Visit& visit, const FeedState& feed, const StoredRecord& record);

/// "97%", or nothing of nothing.
std::string percent_text(std::int64_t part, std::int64_t whole);

/// A word for the shop's state, and its colour.
PageData badge_of(const ShopStatus& status);
PageData badge_of(Outcome outcome);

/// An editor can be offered a button for each remedy of a doubt. They belong to the page's form `remedies`.
enum class Remedies : std::uint8_t { hidden, offered };
PageList reasons_of(const Visit& visit, const std::vector<Reason>& reasons,
                    Remedies remedies = Remedies::hidden);
/// The value of a remedy's button.
std::string button_value(const Remedy& remedy);
/// What the partial `check_result` takes.
PageData check_result_of(const Visit& visit, const Check& check, bool as_shop,
                         Remedies remedies = Remedies::hidden);

/// With a shop, each id leads to its offer.
PageList faults_of(const Visit& visit, std::vector<Warning> warnings, const std::string& shop = "");

/// What the partial `samples` takes.
PageList sample_groups_of(const Visit& visit, const std::string& shop, const Samples& samples);
std::optional<PageData> source_fields_of(const Check& check);
PageList overrides_of(const Visit& visit, const std::vector<Override>& entries);

/// A value that holds from its time until the next step. A step without one is a gap.
struct Step {
  Time time;
  std::optional<std::int64_t> value;
};

/// What the partial `plot` takes; nothing when there is no value. The steps are in order, and the last lasts
/// until now.
std::optional<PageData> plot_of(const Visit& visit, std::string_view name, const std::vector<Step>& steps,
                                const std::function<std::string(std::int64_t)>& label);

/// What the partial `offer_list` takes: a page of the offers that fit the words, in one shop or with an empty
/// id in all. Without words they are the shop's offers in the order of their ids.
PageData offer_list_of(Visit& visit, const std::string& shop, const std::string& words,
                       std::int64_t per_page);

/// A page of a search, or without words of the feed's live records.
SearchResult page_of_records(Visit& visit, const std::string& shop, const std::string& words,
                             const ListPage& page);

}  // namespace pricefeed::web
