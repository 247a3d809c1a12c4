#include "guard/guards.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "text/wording.hpp"

namespace pricefeed {
namespace {

using Verdict = std::optional<Reason>;

struct Share {
  std::int64_t part;
  std::int64_t whole;

  bool exceeds(double percent) const {
    return whole > 0 && static_cast<double>(part) * 100 > percent * static_cast<double>(whole);
  }

  /// A small shop changes a quarter of its range on an ordinary day.
  bool is_many(double percent) const { return exceeds(percent) && (part >= 10 || part == whole); }

  /// Rounded up, so that it never looks as if it were within the limit.
  double percent() const {
    return std::ceil(static_cast<double>(part) * 1000 / static_cast<double>(whole)) / 10;
  }

  std::string of(std::string_view noun) const {
    return fmt::format("{} of {} ({}%)", grouped(part), counted(whole, noun), percent());
  }
};

Reason hold(Code code, Share share, std::string_view what, double limit) {
  return make_reason(code, fmt::format("{}; the limit is {}%. {}", what, limit, info_of(code).fix), {},
                     share.percent());
}

Reason hold(Code code, std::string_view what) {
  return make_reason(code, fmt::format("{} {}", what, info_of(code).fix));
}

Verdict size_gate(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  const Share change{std::abs(now.size - before.size), before.size};
  const bool shrunk = now.size < before.size;
  const auto limit = shrunk ? options.max_shrink_percent : options.max_growth_percent;
  if (!limit || limit == 100 || !change.exceeds(*limit)) {
    return std::nullopt;
  }
  return hold(shrunk ? Code::size_shrunk : Code::size_grew, change,
              fmt::format("The feed is {}% {} than the last accepted one, {} against {}", change.percent(),
                          shrunk ? "smaller" : "larger", byte_size(now.size), byte_size(before.size)),
              *limit);
}

Verdict unmatched(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  const double limit = options.max_unmatched_percent;
  if (const Share lost{now.matches_lost, before.matched}; lost.exceeds(limit)) {
    return hold(Code::unmatched_ratio, lost, lost.of("matched offer") + " would lose their match", limit);
  }
  if (const Share fresh{now.newly_unmatched, now.offers}; fresh.exceeds(limit)) {
    return hold(Code::unmatched_ratio, fresh,
                fresh.of("offer") + " match no product and were not accepted so before", limit);
  }
  return std::nullopt;
}

Verdict truncated(const Evidence& now, const Baseline& before) {
  if (!now.ended_mid_line || before.ended_mid_line || !now.last_record_differs) {
    return std::nullopt;
  }
  return hold(Code::feed_truncated,
              "The file ends in the middle of a line, unlike the last accepted one, so its last record may "
              "be cut off.");
}

Verdict removed(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  const double limit = options.max_removed_percent;
  if (const Share gone{now.vanished, before.offers}; gone.is_many(limit)) {
    const char* what = now.withheld > 0 ? " vanish, or have an unreadable or withheld price"
                                        : " vanish or lose a readable price";
    return hold(Code::offers_removed, gone, gone.of("offer") + what, limit);
  }
  const double day_limit = std::max(50.0, limit);
  if (const Share fall{before.day_high - now.shown, before.day_high};
      now.shown < before.shown && fall.is_many(day_limit)) {
    return hold(Code::offers_removed, fall,
                fmt::format("Within 24 hours the shop falls from {} to {}, by {}%",
                            counted(before.day_high, "offer"), grouped(now.shown), fall.percent()),
                day_limit);
  }
  return std::nullopt;
}

Verdict many(Code code, Share share, std::string_view what, double limit) {
  return share.is_many(limit)
             ? Verdict(hold(code, share, fmt::format("{} {}", share.of("offer"), what), limit))
             : std::nullopt;
}

bool is_jump(Money before, Money after) {
  return before != after && (after.e4 >= 3 * before.e4 || 3 * after.e4 <= before.e4);
}

std::vector<Reason> ask_each_guard(const Evidence& evidence, const std::optional<Baseline>& baseline,
                                   const GuardOptions& options) {
  if (evidence.is_slight()) {
    return {};
  }
  const bool is_file = evidence.extent == Extent::whole;
  const Baseline before = baseline.value_or(Baseline{.ended_mid_line = true});
  // Once a shop has been approved as empty, it is not asked about again.
  const bool emptied = is_file && evidence.offers == 0 && (!baseline || before.offers > 0);
  std::vector<Reason> reasons;
  for (const Verdict& verdict : {
           emptied ? Verdict(hold(Code::feed_empty, "The feed has no usable offer.")) : std::nullopt,
           is_file ? size_gate(evidence, before, options) : std::nullopt,
           truncated(evidence, before),
           removed(evidence, before, options),
           many(Code::price_jump, {evidence.price_jumps, before.offers},
                "triple in price, fall to a third or change currency", options.max_price_jump_percent),
           many(Code::field_lost, {evidence.fields_lost, before.offers},
                "lose their title, link or shipping cost", options.max_field_lost_percent),
           options.has_catalog ? unmatched(evidence, before, options) : std::nullopt,
       }) {
    if (verdict) {
      reasons.push_back(*verdict);
    }
  }
  return reasons;
}

}  // namespace

std::vector<Reason> judge_feed(Evidence evidence, const std::optional<Baseline>& baseline,
                               const GuardOptions& options, bool are_jumps_waived) {
  evidence.shown += evidence.withheld;
  std::vector<Reason> reasons = ask_each_guard(evidence, baseline, options);
  // Withheld prices are offline. When no hold for price_jump stands in their way, they must not empty the
  // shop.
  if (evidence.withheld > 0 &&
      (are_jumps_waived || std::ranges::count(reasons, Code::price_jump, &Reason::code) == 0)) {
    evidence.shown -= evidence.withheld;
    evidence.vanished += evidence.withheld;
    reasons = ask_each_guard(evidence, baseline, options);
  }
  return reasons;
}

std::optional<Reason> judge_catalog(std::int64_t undone, std::int64_t matches, const GuardOptions& options) {
  const Share share{undone, matches};
  if (!share.exceeds(options.max_unmatched_percent)) {
    return std::nullopt;
  }
  return hold(Code::unmatched_ratio, share,
              fmt::format("This catalogue would take {} from their product", share.of("matched offer")),
              options.max_unmatched_percent);
}

bool is_general_fall(const Evidence& evidence, std::int64_t offers, const GuardOptions& options) {
  return Share{evidence.withheld, offers}.is_many(options.max_price_jump_percent);
}

bool accepts_loss(std::span<const Reason> waived) {
  return std::ranges::any_of(waived, [](const Reason& reason) {
    return reason.code == Code::offers_removed || reason.code == Code::feed_empty;
  });
}

// The change is measured from what was published, so a shop that mends a withheld price makes no jump.
void Evidence::weigh_change(const Version& before, const Offer& after, Time now) {
  const Money price =
      before.hold && !before.hold->is_for_sale ? before.hold->last_published : before.offer.price;
  const Money lowest = before.hold ? price : lowest_price(before.offer, now);
  price_jumps += before.offer.currency != after.currency || is_jump(price, after.price) ||
                         is_jump(lowest, lowest_price(after, now))
                     ? 1
                     : 0;
  fields_lost += loses_field(before.offer, after) ? 1 : 0;
}

bool loses_field(const Offer& before, const Offer& after) {
  return (!before.title.empty() && after.title.empty()) || (!before.url.empty() && after.url.empty()) ||
         (before.shipping && !after.shipping);
}

}  // namespace pricefeed
