#include "rules/guard/guards.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "base/text/wording.hpp"

namespace pricefeed {
namespace {

using Verdict = std::optional<Reason>;

struct PartOfWhole {
  std::int64_t part;
  std::int64_t whole;

  bool exceeds(double percent) const {
    return whole > 0 && static_cast<double>(part) * 100 > percent * static_cast<double>(whole);
  }

  /// A small shop changes a quarter of its range on an ordinary day.
  bool is_many(double percent) const { return exceeds(percent) && (part >= 10 || part == whole); }

  /// For what happens to a few offers on any day, even if they are all that a shop has.
  bool is_a_pattern(double percent) const { return exceeds(percent) && part >= 10; }

  /// Rounded up, so that it never looks as if it were within the limit.
  double percent() const {
    return std::ceil(static_cast<double>(part) * 1000 / static_cast<double>(whole)) / 10;
  }

  std::string of(std::string_view noun) const {
    return fmt::format("{} of {} ({}%)", grouped(part), counted(whole, noun), percent());
  }
};

Reason hold(Code code, PartOfWhole share, std::string_view what, double limit) {
  return make_reason(code, fmt::format("{}; the limit is {}%. {}", what, limit, info_of(code).fix), {},
                     share.percent());
}

Reason hold(Code code, std::string_view what) {
  return make_reason(code, fmt::format("{} {}", what, info_of(code).fix));
}

/// One way in which a guard can be tripped.
struct GuardCase {
  const Tally& tally;
  std::string what;
};

std::int64_t total_of(std::span<const GuardCase> cases) {
  return std::accumulate(cases.begin(), cases.end(), std::int64_t{0},
                         [](auto sum, const GuardCase& one) { return sum + one.tally.count; });
}

/// Which of its tests a share has to pass to trip a guard.
using Trips = bool (PartOfWhole::*)(double percent) const;

/// "65 of 130 offers (50%) fall to a third or less, such as A17 from 89.00 to 8.90". It names only the cases
/// that happen.
Verdict hold_if(Trips trips, double limit, Code code, PartOfWhole share, std::span<const GuardCase> cases,
                std::string_view noun = "offer") {
  if (!(share.*trips)(limit)) {
    return std::nullopt;
  }
  const bool is_one_case =
      std::ranges::count_if(cases, [](const GuardCase& one) { return one.tally.count > 0; }) == 1;
  std::vector<std::string> parts;
  for (const auto& [tally, what] : cases) {
    if (tally.count > 0) {
      parts.push_back(fmt::format("{}{}, such as {}", is_one_case ? "" : grouped(tally.count) + " ", what,
                                  tally.example));
    }
  }
  return hold(
      code, share,
      fmt::format("{}{} {}", share.of(noun), is_one_case ? "" : " are affected:", fmt::join(parts, "; ")),
      limit);
}

Verdict pattern(Code code, const GuardCase& only, std::int64_t whole, std::string_view noun, double limit) {
  return hold_if(&PartOfWhole::is_a_pattern, limit, code, {only.tally.count, whole}, {&only, 1}, noun);
}

Verdict size_gate(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  const PartOfWhole change{std::abs(now.size - before.size), before.size};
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
  if (Verdict lost = hold_if(&PartOfWhole::exceeds, limit, Code::unmatched_ratio,
                             {now.matches_lost.count, before.matched},
                             {{{now.matches_lost, "would lose their match"}}}, "matched offer");
      lost || !options.has_catalog) {
    return lost;
  }
  return hold_if(&PartOfWhole::exceeds, limit, Code::unmatched_ratio, {now.newly_unmatched.count, now.offers},
                 {{{now.newly_unmatched, "match no product and were not accepted so before"}}});
}

Verdict truncated(const Evidence& now, const Baseline& before) {
  if (!now.cut_off_part || before.ended_mid_line) {
    return std::nullopt;
  }
  return hold(Code::feed_truncated,
              fmt::format("The {} ends in the middle of a line{}, unlike the last accepted one, so its last "
                          "record may be cut off.",
                          now.cut_off_part->empty() ? "file" : "part " + *now.cut_off_part,
                          now.cut_off_part->empty() ? "" : " or is empty"));
}

Verdict outdated(const Evidence& now) {
  return now.outdated_file.empty()
             ? std::nullopt
             : Verdict(hold(Code::file_outdated,
                            fmt::format("The newest complete file, {}, is older than the last accepted one.",
                                        now.outdated_file)));
}

/// Once a shop has offers, `removed` counts those that lose their price.
Verdict unreadable(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  constexpr std::int64_t least = 3;  // One or two are a slip, even in a small feed.
  const PartOfWhole share{now.unreadable_records.count, now.unreadable_records.count + now.offers};
  if (before.offers != 0 || now.extent != Extent::whole ||
      (share.part < least && share.part != share.whole)) {
    return std::nullopt;
  }
  return hold_if(&PartOfWhole::exceeds, options.max_removed_percent, Code::prices_unreadable, share,
                 {{{now.unreadable_records, "cannot be read"}}}, "price");
}

Verdict reading_changed(const Evidence& now, const Baseline& before) {
  const bool has_other_ids = now.reread_ids.count > 0;
  const Tally& offers = has_other_ids ? now.reread_ids : now.reread_prices;
  return offers.count == 0 ? std::nullopt
                           : Verdict(hold(Code::reading_changed,
                                          fmt::format("This release reads the shop's last accepted file in "
                                                      "another way: {} get another {}, such as {}.",
                                                      PartOfWhole{offers.count, before.offers}.of("offer"),
                                                      has_other_ids ? "id" : "price", offers.example)));
}

std::vector<Reason> reasons_among(std::initializer_list<Verdict> verdicts) {
  std::vector<Reason> reasons;
  for (const Verdict& verdict : verdicts) {
    if (verdict) {
      reasons.push_back(*verdict);
    }
  }
  return reasons;
}

/// `counts_withheld` says whether the offers that this import withholds count as lost.
Verdict removed(const Evidence& now, const Baseline& before, const GuardOptions& options,
                bool counts_withheld) {
  const double limit = options.max_removed_percent;
  const auto all =
      std::to_array<GuardCase>({{now.vanished, "vanish"},
                                {now.unreadable, "lose a readable price"},
                                {now.withheld, "have a withheld price"},
                                {now.implausible, "get a price that is far from the other shops'"}});
  const auto cases = std::span<const GuardCase>(all).first(counts_withheld ? 4 : 2);
  if (Verdict gone = hold_if(&PartOfWhole::is_many, limit, Code::offers_removed,
                             {total_of(cases), before.offers}, cases)) {
    if (total_of(cases) > total_of(cases.first(2))) {
      gone->hint = "Approving it publishes the rest of the feed, and takes those offers offline.";
    }
    return gone;
  }
  const double day_limit = std::max(50.0, limit);
  const std::int64_t shown = now.shown + (counts_withheld ? 0 : now.withheld.count);
  if (const PartOfWhole fall{before.day_high - shown, before.day_high};
      shown < before.shown && fall.is_many(day_limit)) {
    return hold(Code::offers_removed, fall,
                fmt::format("Within 24 hours the shop falls from {} to {}, by {}%",
                            counted(before.day_high, "offer"), grouped(shown), fall.percent()),
                day_limit);
  }
  return std::nullopt;
}

Verdict price_jump(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  const auto cases = std::to_array<GuardCase>({{now.fallen, "fall to a third of their price or less"},
                                               {now.tripled, "triple in price or more"},
                                               {now.other_currency, "change currency"}});
  return hold_if(&PartOfWhole::is_many, options.max_price_jump_percent, Code::price_jump,
                 {total_of(cases), before.offers}, cases);
}

/// A shop may have goods at a standard rate and at a reduced one, so the commonest of each count together.
Verdict price_shift(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  constexpr std::ptrdiff_t reduced_rates =
      std::ranges::count_if(vat_rates, [](int rate) { return rate < 150; });
  for (const auto* tallies : {&now.lost_vat, &now.gained_vat}) {
    const auto commonest = [&](std::ptrdiff_t from, std::ptrdiff_t to) {
      const Tally* tally =
          std::ranges::max_element(tallies->begin() + from, tallies->begin() + to, {}, &Tally::count);
      const double rate = vat_rates.at(static_cast<std::size_t>(tally - tallies->data())) / 10.0;
      return GuardCase{*tally, fmt::format(fmt::runtime(tallies == &now.lost_vat
                                                            ? "fall in price as if they had lost {}% VAT"
                                                            : "rise in price as if {}% VAT had been added"),
                                           rate)};
    };
    const std::array cases{commonest(reduced_rates, std::ssize(vat_rates)), commonest(0, reduced_rates)};
    if (Verdict shift =
            hold_if(&PartOfWhole::is_a_pattern, options.max_price_shift_percent, Code::price_shift,
                    {std::min(total_of(cases), before.offers), before.offers}, cases)) {
      return shift;
    }
  }
  return std::nullopt;
}

Verdict off_market(const Evidence& now, const GuardOptions& options) {
  const auto cases =
      std::to_array<GuardCase>({{now.under_market, "cost under half of what the other shops ask"},
                                {now.over_market, "cost over twice what the other shops ask"}});
  const GuardCase by_vat{now.under_by_vat,
                         "cost less than the other shops ask by about a VAT rate, so they may lack VAT"};
  const double limit = options.max_off_market_percent;
  const Verdict far = hold_if(&PartOfWhole::is_a_pattern, limit, Code::price_off_market,
                              {total_of(cases), now.comparable}, cases, "comparable offer");
  return far ? far : pattern(Code::price_off_market, by_vat, now.sampled, "sampled offer", limit);
}

Verdict field_lost(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  const auto cases = std::to_array<GuardCase>({{now.title_lost, "lose their title"},
                                               {now.link_lost, "lose their link"},
                                               {now.shipping_lost, "lose their shipping cost"}});
  return hold_if(&PartOfWhole::is_many, options.max_field_lost_percent, Code::field_lost,
                 {now.fields_lost, before.offers}, cases);
}

Verdict links_changed(const Evidence& now, const Baseline& before, const GuardOptions& options) {
  const auto judge = [&](const GuardCase& only) {
    return pattern(Code::links_changed, only, before.offers, "offer", options.max_links_changed_percent);
  };
  const auto commonest = std::ranges::max_element(now.new_links, {}, [](const auto& link) {
    return std::pair(link.second.had_several ? link.second.offers.count : 0, std::string_view(link.first));
  });
  Verdict collapse;
  if (commonest != now.new_links.end() && commonest->second.had_several) {
    collapse = judge({commonest->second.offers, "get one and the same link, " + printable(commonest->first)});
  }
  return collapse ? collapse : judge({now.other_host, "move their link to another host"});
}

}  // namespace

std::vector<Reason> judge_feed(const Evidence& evidence, const std::optional<Baseline>& baseline,
                               const GuardOptions& options, std::span<const Reason> waivers) {
  if (evidence.is_slight()) {
    return {};
  }
  const bool is_file = evidence.extent == Extent::whole;
  const Baseline before = baseline.value_or(Baseline{.ended_mid_line = true});
  // Once a shop has been approved as empty, it is not asked about again.
  const bool emptied = is_file && evidence.offers == 0 && (!baseline || before.offers > 0);

  // Withheld prices are offline. Unless the feed is held for those very prices, they must not empty the shop.
  const std::array price_verdicts{price_jump(evidence, before, options), off_market(evidence, options)};
  const bool counts_withheld = std::ranges::all_of(
      price_verdicts, [&](const Verdict& verdict) { return !verdict || is_covered_by(*verdict, waivers); });

  return reasons_among({
      emptied ? Verdict(hold(Code::feed_empty, "The feed has no usable offer.")) : std::nullopt,
      is_file ? size_gate(evidence, before, options) : std::nullopt,
      truncated(evidence, before),
      outdated(evidence),
      evidence.offers > 0 ? unreadable(evidence, before, options) : std::nullopt,
      reading_changed(evidence, before),
      removed(evidence, before, options, counts_withheld),
      price_verdicts[0],
      price_shift(evidence, before, options),
      price_verdicts[1],
      field_lost(evidence, before, options),
      links_changed(evidence, before, options),
      pattern(Code::stock_lost, {evidence.sold_out, "go out of stock"}, before.available, "available offer",
              options.max_stock_lost_percent),
      options.has_catalog || options.catalog_grows ? unmatched(evidence, before, options) : std::nullopt,
  });
}

std::vector<Reason> judge_delivery(const Evidence& evidence, const Baseline& before,
                                   const GuardOptions& options) {
  return reasons_among(
      {truncated(evidence, before), outdated(evidence), unreadable(evidence, before, options)});
}

std::optional<Reason> judge_catalog(std::int64_t undone, std::int64_t matches, const GuardOptions& options) {
  const PartOfWhole share{undone, matches};
  if (!share.exceeds(options.max_unmatched_percent)) {
    return std::nullopt;
  }
  return hold(Code::unmatched_ratio, share,
              fmt::format("This catalogue would take {} from their product", share.of("matched offer")),
              options.max_unmatched_percent);
}

bool is_general_jump(const Evidence& evidence, std::int64_t offers, const GuardOptions& options) {
  return PartOfWhole{evidence.withheld.count, offers}.is_many(options.max_price_jump_percent);
}

bool may_be_off_market(const Evidence& evidence, const GuardOptions& options) {
  const std::int64_t off = evidence.under_market.count + evidence.over_market.count;
  return PartOfWhole{off, std::max(off, evidence.comparable)}.is_a_pattern(options.max_off_market_percent);
}

bool accepts_loss(std::span<const Reason> waived) {
  return std::ranges::any_of(waived, [](const Reason& reason) {
    return reason.code == Code::offers_removed || reason.code == Code::feed_empty;
  });
}

std::vector<Reason> judge_prices(const Evidence& evidence, std::int64_t offers, const GuardOptions& options) {
  return evidence.is_slight() ? std::vector<Reason>()
                              : reasons_among({price_jump(evidence, {.offers = offers}, options),
                                               off_market(evidence, options)});
}

}  // namespace pricefeed
