#include "rules/guard/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"

namespace pricefeed {

namespace {

std::string from_to(const Offer& offer, std::string_view before, std::string_view after) {
  return fmt::format("{} from {} to {}", printable(offer.id, 60), printable(before), printable(after));
}

/// Whether `lower` times `factor` is `higher`, but for a cent or a thousandth. Large whole amounts may be
/// rounded to a unit.
bool is_apart_by(double factor, Money lower, Money higher) {
  const bool are_whole =
      lower.e4 % Money::unit == 0 && higher.e4 % Money::unit == 0 && lower.e4 >= 200 * Money::unit;
  return std::abs(static_cast<double>(higher.e4) / factor - static_cast<double>(lower.e4)) <
         std::max((are_whole ? 0.6 : 0.01) * Money::unit, 0.001 * static_cast<double>(lower.e4));
}

/// Shops often take 5, 10 or 15% off, or add 5 or 10%. Taking 20% off cannot be told from losing 25% VAT.
bool is_ordinary_step(Money before, Money after) {
  return after < before
             ? std::ranges::any_of(std::array{0.95, 0.9, 0.85},
                                   [&](double rest) { return is_apart_by(1 / rest, after, before); })
             : is_apart_by(1.05, before, after) || is_apart_by(1.1, before, after);
}

/// A sale that names the former price, and the end of such a sale, explain themselves.
bool is_announced_sale(const Offer& before, const Offer& after) {
  return after.price < before.price
             ? after.regular_price == before.price ||
                   (after.regular_price && !before.regular_price && after.regular_price > before.price)
             : before.regular_price == after.price;
}

void weigh_vat(Evidence& evidence, const Offer& before, const Offer& after,
               const std::function<bool()>& is_return) {
  const bool is_of_sales = before.price == after.price && before.sale && after.sale;
  const Money from = is_of_sales ? before.sale->price : before.price;
  const Money to = is_of_sales ? after.sale->price : after.price;
  if (from == to || is_ordinary_step(from, to) || is_announced_sale(before, after)) {
    return;
  }
  std::optional<bool> returns;
  for (std::size_t rate = 0; rate < vat_rates.size(); ++rate) {
    if (is_apart_by(1 + vat_rates.at(rate) / 1000.0, std::min(from, to), std::max(from, to)) &&
        !(returns ? *returns : returns.emplace(is_return()))) {
      (to < from ? evidence.lost_vat : evidence.gained_vat).at(rate).add([&] {
        return from_to(after, to_string(from), to_string(to));
      });
    }
  }
}

std::string host_of(std::string_view link) {
  link.remove_prefix(std::min(link.size(), link.find("//") + 2));
  const std::string host = ascii_lower(link.substr(0, link.find_first_of("/?#")));
  return host.starts_with("www.") ? host.substr(4) : host;
}

void weigh_link(Evidence& evidence, const Offer& before, const Offer& after) {
  constexpr std::size_t most_links = 10'000;
  if (const std::string host = host_of(after.url); host != host_of(before.url)) {
    evidence.other_host.add([&] { return from_to(after, host_of(before.url), host); });
  }
  // A link that many offers share is among the commonest by then.
  if (evidence.new_links.size() >= most_links) {
    std::erase_if(evidence.new_links,
                  [](const auto& link) { return link.second.offers.count < 10 || !link.second.had_several; });
  }
  const Hash old_link = hash_of(before.url);
  auto& shared = evidence.new_links
                     .try_emplace(std::string(shortened(after.url, 1000)), Evidence::SharedLink{{}, old_link})
                     .first->second;
  shared.offers.add_id(after.id);
  shared.had_several = shared.had_several || old_link != shared.first_old_link;
}

}  // namespace

// The change is measured from what was published, so a shop that mends a withheld price makes no jump.
bool Evidence::weigh_prices(const Version& before, const Offer& after, Time now,
                            const std::function<bool()>& is_return) {
  if (before.offer.currency != after.currency) {
    if (!is_return()) {
      other_currency.add([&] { return from_to(after, before.offer.currency, after.currency); });
    }
    return true;
  }
  const Money price = before.hold.absurd == Prices::both ? before.hold.last_published : before.offer.price;
  const Money lowest = any(before.hold.absurd) ? price : lowest_price(before.offer, now);
  for (const auto& step : {std::pair{price, after.price}, {lowest, lowest_price(after, now)}}) {
    const auto [low, high] = std::minmax(step.first, step.second);
    if (low != high && high.e4 >= 3 * low.e4) {
      // A withheld price was never seen, so to mend it is no jump.
      if (!any(before.hold.implausible) && !is_return()) {
        (step.second > step.first ? tripled : fallen).add([&] {
          return from_to(after, to_string(step.first), to_string(step.second));
        });
      }
      return true;
    }
  }
  weigh_vat(*this, before.offer, after, is_return);
  return false;
}

void Evidence::weigh_fields(const Offer& before, const Offer& after) {
  const auto count_if = [&](bool happens, Tally& tally) { happens ? tally.add_id(after.id) : void(); };
  fields_lost += loses_field(before, after) ? 1 : 0;
  count_if(!before.title.empty() && after.title.empty(), title_lost);
  count_if(!before.url.empty() && after.url.empty(), link_lost);
  count_if(before.shipping && !after.shipping, shipping_lost);
  count_if(!is_sold_out(before) && is_sold_out(after), sold_out);
  if (before.url != after.url && !before.url.empty() && !after.url.empty()) {
    weigh_link(*this, before, after);
  }
}

bool loses_field(const Offer& before, const Offer& after) {
  return (!before.title.empty() && after.title.empty()) || (!before.url.empty() && after.url.empty()) ||
         (before.shipping && !after.shipping);
}

}  // namespace pricefeed
