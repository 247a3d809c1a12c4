#include "import/price_baselines.hpp"

#include <algorithm>

namespace pricefeed {

namespace {

/// Goes back from that moment to before the other shops' prices withheld the version; nothing if they always
/// did.
std::optional<Time> last_plausible_moment(const Version& version, std::optional<Time> moment) {
  if (!moment || !version.is_implausible_at(*moment)) {
    return moment;
  }
  return version.market_hold->was_online ? std::optional(version.market_hold->since) : std::nullopt;
}

bool is_nearly(Money one, Money other) {
  return std::abs(one.e4 - other.e4) * 50 <= other.e4;
}

}  // namespace

std::optional<Time> last_unblocked_moment(const Tenure& tenure, std::span<const Override> blocks) {
  const auto last =
      std::ranges::find_if(blocks, [&](const Override& entry) { return entry.position < tenure.replaced; });
  if (last == blocks.end() || last->action != Action::block) {
    return tenure.until;
  }
  return last->position >= tenure.committed ? std::optional(std::min(last->time, tenure.until))
                                            : std::nullopt;
}

PriceBaselines::PriceBaselines(Store& store, const FeedState& feed, Time now)
    : store_(store),
      feed_(feed.key),
      now_(now),
      expires_at_(feed.expires_at()),
      has_had_blocks_(store.overrides().has_had_blocks(feed.key)) {}

PriceBaseline PriceBaselines::of(const Version& current, std::optional<Time> lingers_until,
                                 const std::string& currency) {
  PriceBaseline baseline{.is_withheld = current.hold.has_value()};
  if (current.hold && current.offer.currency != currency) {
    baseline.last_published = current.hold->last_published;
    return baseline;
  }
  if (const auto& sale = current.offer.sale;
      sale && !current.hold && current.offer.currency == currency && sale->end.value_or(never) > now_) {
    baseline.accepted_sale = sale->price;
  }
  if (!current.hold && !current.has_open_market_hold() && current.offer.currency == currency) {
    baseline.accepted_plain = current.offer.price;
  }
  const auto blocks =
      has_had_blocks_ ? store_.overrides().blocks_of(feed_, current.offer.id) : std::vector<Override>();
  Tenure tenure{.until = std::min({now_, expires_at_, lingers_until.value_or(never)})};
  for (const Version* version = &current;; version = &earlier_) {
    const bool is_comparable = !version->deleted && version->offer.currency == currency;
    // Nearly always the current version decides, and then its commit need not be looked up.
    const Commit commit =
        is_comparable && blocks.empty() ? Commit{} : store_.records().commit_of(version->id);
    tenure.committed = commit.position;
    const auto seen =
        is_comparable ? last_plausible_moment(*version, last_unblocked_moment(tenure, blocks)) : std::nullopt;
    if (seen || (is_comparable && version->hold && !version->hold->is_for_sale)) {
      baseline.is_withheld = baseline.is_withheld || version->hold;
      baseline.last_published = !seen || version->has_absurd_change_at(*seen)
                                    ? version->hold->last_published
                                    : price_at(version->offer, *seen);
      return baseline;
    }
    if (!store_.records().load(version->previous, earlier_)) {
      return baseline;
    }
    tenure = {.replaced = commit.position, .until = std::min(tenure.until, commit.time)};
  }
}

bool PriceBaselines::was_online_lately(const Version& current, const Offer& offer) {
  const Time earliest = now_ - std::chrono::weeks(6);
  const auto blocks =
      has_had_blocks_ ? store_.overrides().blocks_of(feed_, offer.id) : std::vector<Override>();
  Tenure tenure{.until = now_};
  for (const Version* version = &current; tenure.until > earliest; version = &earlier_) {
    const Commit commit = store_.records().commit_of(version->id);
    tenure.committed = commit.position;
    const Offer& then = version->offer;
    const auto seen = version->deleted || commit.is_rolled_back || then.currency != offer.currency
                          ? std::nullopt
                          : last_unblocked_moment(tenure, blocks);
    // Without a sale of its own, the offer may also go back to the plain price of a version that had one.
    if (seen && !version->is_withheld_at(*seen) && is_nearly(offer.price, then.price) &&
        (lowest_price(offer, now_) == offer.price ||
         (then.sale && !version->hold && is_nearly(offer.sale->price, then.sale->price)))) {
      return true;
    }
    if (!store_.records().load(version->previous, earlier_)) {
      break;
    }
    tenure = {.replaced = commit.position, .until = commit.time};
  }
  return false;
}

}  // namespace pricefeed
