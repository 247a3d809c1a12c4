#include "feed/mapping/pricing.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/amount.hpp"
#include "feed/mapping/conversion.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "feed/read/shipping_text.hpp"
#include "model/currency.hpp"

namespace pricefeed {
namespace {

/// `1011` and `SW1A 1AA` are, and `1000-9999`, `94*` and `NL-NH` are not.
bool is_single_postcode(std::string_view area) {
  return std::ranges::count_if(area, is_digit) >= 2 && area.size() >= 4 &&
         area.find('*') == std::string_view::npos &&
         (area.find('-') == std::string_view::npos || (area.size() == 6 && is_digit(area.front())));
}

ShippingParts parts_of(std::string_view rate, std::span<const std::vector<std::string>> orders) {
  std::array<std::string_view, 12> parts;
  std::size_t count = 0;
  for (std::size_t begin = 0; begin <= rate.size() && count < parts.size(); ++count) {
    const std::size_t end = std::min(rate.find(':', begin), rate.size());
    parts.at(count) = trim(rate.substr(begin, end - begin));
    begin = end + 1;
  }
  auto order = std::ranges::find(orders, count, &std::vector<std::string>::size);
  // Shops leave out the times at the end of a rate.
  if (order == orders.end()) {
    order = std::ranges::find_if(orders, [&](const auto& names) {
      return names.size() > count &&
             std::ranges::find(names, "price") < names.begin() + static_cast<std::ptrdiff_t>(count);
    });
  }
  if (order == orders.end()) {
    return {parts[0], count > 3 ? parts[1] : "", count > 2 ? parts[count > 3 ? 2 : 1] : "",
            parts.at(std::min<std::size_t>(count, 4) - 1)};
  }
  ShippingParts named;
  for (std::size_t at = 0; at < count; ++at) {
    named.take((*order)[at], parts.at(at));
  }
  return named;
}

/// Reads an amount alone, or Google's text form: `NL::Standard:4.95 EUR,BE:::6,95 EUR`. `orders` are the
/// orders of the parts that the feed's header states. Rates for another country, for pickup or for a single
/// postcode are left out.
void append_home_rates(std::vector<ShippingRate>& rates, std::string_view text,
                       std::span<const std::vector<std::string>> orders, std::string_view country) {
  if (text.find(':') == std::string_view::npos) {
    rates.push_back({text});
    return;
  }
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    const bool next_begins = at < text.size() && (text[at] == ';' || text[at] == ',') &&
                             trim(text.substr(at + 1)).substr(0, 3).ends_with(':');
    if (at < text.size() && !next_begins) {
      continue;
    }
    const ShippingParts rate = parts_of(text.substr(begin, at - begin), orders);
    begin = at + 1;
    const bool is_abroad =
        !country.empty() && rate.country.size() == 2 && ascii_upper(rate.country) != country;
    if (!is_abroad && !is_single_postcode(rate.area) && !means_pickup(rate.service)) {
      rates.push_back({rate.price, !rate.area.empty()});
    }
  }
}

}  // namespace

Pricing::Pricing(const MappingOptions& options, const Plan& plan, const FieldValues& fields, Mapped& mapped,
                 std::function<char()> decimal_mark)
    : options_(options),
      plan_(plan),
      fields_(fields),
      mapped_(mapped),
      decimal_mark_(std::move(decimal_mark)),
      adds_vat_(plan.gives(Field::add_vat_percent)) {}

void Pricing::apply(std::int64_t line) {
  line_ = line;
  has_vat_rate_ = read_vat_rate();
  mapped_.status = read_price();
  if (mapped_.status == Mapped::Status::usable && is_down_payment()) {
    mapped_.status = Mapped::Status::withdrawn;
    mapped_.faults.emplace_back(Code::down_payment, fields_.first(Field::price));
  }
  if (mapped_.status == Mapped::Status::usable) {
    const auto regular = read_other_price(Field::regular_price);
    mapped_.offer.regular_price = regular > mapped_.offer.price ? regular : std::nullopt;
    read_sale();
    read_shipping();
  } else if (options_.is_supplement) {
    read_without_price();
  }
}

/// A supplement's record may have only a sale, a shipping cost or stock. Its price is then 0.
void Pricing::read_without_price() {
  const bool has_no_price = std::erase_if(mapped_.faults, [](const Fault& fault) {
                              return fault.code == Code::no_price && fault.value.empty();
                            }) > 0;
  Offer& offer = mapped_.offer;
  const std::string_view stated = currency_of(fields_.first(Field::currency), plan_.currency);
  offer.currency = stated.empty() ? plan_.currency : stated;
  mapped_.names_currency = !stated.empty();
  offer.price = Money{has_no_price && has_vat_rate_ ? INT64_MAX : 0};
  read_sale();
  read_shipping();
  if (const auto sale = parse_amount(fields_.first(Field::sale_price)); sale && sale->value.e4 == 0) {
    offer.sale = Sale{};  // It ends the main feed's sale.
  }
  offer.price = {};
  offer.regular_price.reset();
  mapped_.status = Mapped::Status::usable;
}

/// Returns false when the prices are net, and the record has no rate that can be believed.
bool Pricing::read_vat_rate() {
  mapped_.vat_added = {};
  if (!adds_vat_) {
    return true;
  }
  const auto rate = parse_amount(fields_.first(Field::add_vat_percent));
  if (!rate || !rate->before.empty() || (!rate->after.empty() && rate->after != "%")) {
    return false;
  }
  // No country has a rate of 0.21%, so that is a fraction. Turkey aside, a 1, 1.21 or 2 is a factor or the
  // number of a tax class.
  constexpr std::int64_t tenth = Money::unit / 10;
  const std::int64_t percent =
      rate->value.e4 * (rate->after.empty() && rate->value.e4 <= 3 * tenth ? 100 : 1);
  mapped_.vat_added = {percent};
  return percent == 0 ||
         (percent <= 50 * Money::unit && (percent >= 21 * tenth || !rate->after.empty() ||
                                          (percent == Money::unit && plan_.currency == "TRY")));
}

/// Returns false if there is one that cannot be read.
bool Pricing::read_surcharge() {
  const std::string_view text = fields_.first(Field::price_surcharge);
  const auto amount = parse_amount(text);
  // No surcharge is in the thousands, so `1.500` is one and a half.
  surcharge_ = amount && amount->before != "-" ? amount->value : Money{};
  mapped_.has_surcharge = surcharge_.e4 > 0;
  return text.empty() || (amount && amount->before != "-");
}

Mapped::Status Pricing::read_price() {
  if (fields_.is_spoilt(Field::price) || fields_.is_spoilt(Field::currency)) {
    return Mapped::Status::unreadable_price;
  }
  const auto texts = fields_.all(Field::price);
  const auto chosen =
      find_in_currency(Field::price, Field::currency,
                       plan_.preferred_currency.empty() ? plan_.currency : plan_.preferred_currency);
  const std::string_view text = chosen ? texts[*chosen] : fields_.first(Field::price);
  const auto unreadable = [&](std::string_view value) {
    mapped_.faults.emplace_back(Code::bad_price, value);
    return Mapped::Status::unreadable_price;
  };
  // Where the price is in cents by the feed's own word, it takes the shop's rule to say so.
  if (const std::string_view divisor = fields_.first(Field::price_divisor);
      !divisor.empty() && divisor != "1" &&
      std::ranges::count(options_.own.fields, name_of(Field::price), &FieldRule::name) == 0) {
    return unreadable(text);
  }
  if (!read_surcharge()) {
    return unreadable(fmt::format("{} with the surcharge {}", text, fields_.first(Field::price_surcharge)));
  }
  const auto currencies = fields_.all(Field::currency);
  const std::string_view stated = !chosen                             ? fields_.first(Field::currency)
                                  : currencies.size() == texts.size() ? currencies[*chosen]
                                                                      : "";
  const std::string_view currency = stated.empty() ? plan_.currency : currency_of(stated, plan_.currency);
  const auto price = read(text, currency, Field::price);
  if (text.empty() || (price && price->money.e4 == 0)) {
    mapped_.faults.emplace_back(Code::no_price, text);
    return Mapped::Status::withdrawn;
  }
  if (currency.empty()) {
    return unreadable(stated);
  }
  if (!has_vat_rate_) {
    const std::string_view rate = fields_.first(Field::add_vat_percent);
    return unreadable(rate.empty() ? fmt::format("{} without a VAT rate", text)
                                   : fmt::format("{} with the VAT rate {}", text, rate));
  }
  if (const auto other = std::ranges::find_if(texts, [&](std::string_view one) { return one != text; });
      !chosen && other != texts.end()) {
    return unreadable(fmt::format("both {} and {}", text, *other));
  }
  if (!price || (!stated.empty() && price->currency != currency)) {
    return unreadable(text);
  }
  mapped_.offer.price = price->money;
  mapped_.offer.currency = price->currency;
  mapped_.names_currency = !stated.empty() || price->names_currency;
  return Mapped::Status::usable;
}

std::optional<std::size_t> Pricing::find_in_currency(Field amounts, Field currencies,
                                                     std::string_view wanted) {
  const auto texts = fields_.all(amounts);
  const auto stated = fields_.all(currencies);
  std::optional<std::size_t> found;
  for (std::size_t at = 0; at < texts.size() && texts.size() > 1; ++at) {
    const Amount amount = parse_amount(texts[at]).value_or(Amount{});
    const std::string_view sign = stated.size() == texts.size() ? stated[at]
                                  : amount.after.empty()        ? amount.before
                                                                : amount.after;
    const std::string_view currency = currency_of(sign, wanted);
    if (currency.empty() || (currency == wanted && found)) {
      return std::nullopt;
    }
    found = currency == wanted ? at : found;
  }
  return found;
}

/// Interest can make the installments add up to more than the full price, but not to half as much again.
bool Pricing::is_down_payment() {
  const std::string_view plan = fields_.first(Field::installment_plan);
  const auto parts = plan.empty() ? std::vector<std::string_view>() : split(plan, ":");
  const auto months = parts.size() >= 2 ? parse_integer(parts[0]) : std::nullopt;
  const auto amount = months ? parse_amount(parts[1]) : std::nullopt;
  const auto stated = amount && parts.size() > 2 ? parse_amount(parts[2]) : std::nullopt;
  const Money price = mapped_.offer.price;
  return (stated && stated->read_with(0) == price) ||
         (amount && static_cast<double>(*months) * static_cast<double>(amount->read_with(0).e4) >
                        1.5 * static_cast<double>(price.e4));
}

std::optional<Money> Pricing::read_other_price(Field field) {
  const bool is_sale = field == Field::sale_price;
  if (const auto chosen =
          find_in_currency(field, is_sale ? Field::sale_currency : Field::currency, mapped_.offer.currency)) {
    return read_beside_price(fields_.all(field)[*chosen], field, {});
  }
  return read_beside_price(fields_.first(field), field,
                           is_sale ? fields_.all(Field::sale_currency) : FieldValues::Values());
}

std::optional<Money> Pricing::read_sale_price() {
  const std::string_view text = fields_.first(Field::sale_percent_of_price);
  if (text.empty()) {
    return read_other_price(Field::sale_price);
  }
  const auto percent = parse_amount(text);
  if (!percent || !percent->before.empty() || percent->value.e4 > 100 * Money::unit) {
    mapped_.faults.emplace_back(Code::bad_sale, text);
    return std::nullopt;
  }
  return multiplied(mapped_.offer.price, {percent->value.e4, 100 * Money::unit, 2});
}

void Pricing::read_sale() {
  mapped_.offer.sale.reset();
  Sale sale{read_sale_price().value_or(Money{}), {}, {}};
  if (sale.price.e4 > 0 && sale.price < mapped_.offer.price && read_sale_window(sale)) {
    mapped_.offer.sale = sale;
  }
}

bool Pricing::read_sale_window(Sale& sale) {
  if (fields_.is_spoilt(Field::sale_window) || fields_.is_spoilt(Field::sale_start) ||
      fields_.is_spoilt(Field::sale_end)) {
    return false;
  }
  const std::string_view window = fields_.first(Field::sale_window);
  const auto ends = split_window(window);
  const auto [start, end] =
      ends.value_or(std::pair(fields_.first(Field::sale_start), fields_.first(Field::sale_end)));
  sale.start = fields_.time_in(start, Field::sale_window, DayEdge::start);
  sale.end = fields_.time_in(end, Field::sale_window, DayEdge::end);

  const bool bad_start = !start.empty() && !sale.start;
  if (bad_start || (!end.empty() && !sale.end) || (!window.empty() && !ends)) {
    mapped_.faults.emplace_back(Code::bad_sale, !window.empty() ? window : bad_start ? start : end);
    return false;
  }
  return true;
}

/// The cheapest rate for the whole country. Where there are only rates per region, the dearest reaches them
/// all.
void Pricing::read_shipping() {
  rates_.clear();
  for (const std::string_view text : fields_.all(Field::shipping)) {
    append_home_rates(rates_, text, plan_.shipping_orders, options_.country);
  }
  std::optional<Money> national;
  std::optional<Money> regional;
  for (const ShippingRate& rate : rates_) {
    if (const auto cost =
            read_beside_price(rate.cost, Field::shipping, fields_.all(Field::shipping_currency))) {
      rate.is_regional ? regional = std::max(regional, cost)
                       : national = std::min(national.value_or(*cost), *cost);
    }
  }
  mapped_.offer.shipping = is_shipped_free() ? Money{0} : national ? national : regional;
}

/// True if the offer reaches the amount from which shipping is free, also during its sale.
bool Pricing::is_shipped_free() {
  rates_.clear();
  for (const std::string_view text : fields_.all(Field::free_shipping_from)) {
    append_home_rates(rates_, text, {}, options_.country);
  }
  const Offer& offer = mapped_.offer;
  return std::ranges::any_of(rates_, [&](const ShippingRate& rate) {
    const auto threshold = read_beside_price(rate.cost, Field::shipping, {});
    return threshold && (offer.sale ? offer.sale->price : offer.price) >= *threshold;
  });
}

std::optional<Money> Pricing::read_beside_price(std::string_view text, Field field,
                                                FieldValues::Values stated_currencies) {
  if (text.empty()) {
    return std::nullopt;
  }
  const std::string& currency = mapped_.offer.currency;
  const bool agrees = std::ranges::all_of(
      stated_currencies, [&](std::string_view one) { return currency_of(one, currency) == currency; });
  if (const auto priced = read(text, currency, field);
      priced && ((agrees && priced->currency == currency) || priced->money.e4 == 0)) {
    return priced->money;
  }
  if (field == Field::shipping && means_free(text)) {
    return Money{0};
  }
  mapped_.faults.emplace_back(field == Field::shipping ? Code::bad_shipping : Code::bad_sale, text);
  return std::nullopt;
}

std::optional<Pricing::Priced> Pricing::read(std::string_view text, std::string_view currency, Field field) {
  const auto amount = parse_amount(text);
  if (!amount) {
    return std::nullopt;
  }
  // In `$19.99 USD` the code tells what the sign means, and in `€19.99 USD` they disagree.
  const std::string_view after = amount->after.empty() ? "" : currency_of(amount->after, currency);
  const std::string_view before =
      amount->before.empty() ? after : currency_of(amount->before, after.empty() ? currency : after);
  if ((!amount->before.empty() && before.empty()) ||
      (!amount->after.empty() && (after.empty() || after != before))) {
    return std::nullopt;
  }
  const char mark = amount->ambiguous != 0 ? decimal_mark_() : '.';
  if (mark == 0 && field != Field::shipping) {
    refuse_ambiguous(text, line_);
  }
  const std::string_view places = field == Field::shipping ? "" : fields_.first(Field::price_decimals);
  const auto decimals = places.empty() ? std::optional<std::int64_t>(0) : parse_integer(places);
  // An amount in cents has no decimals of its own.
  if (mark == 0 || !decimals || *decimals < 0 || *decimals > 4 ||
      (*decimals > 0 && amount->read_with(mark).e4 % Money::unit != 0)) {
    return std::nullopt;
  }
  constexpr std::array<std::int64_t, 5> divisors{1, 10, 100, 1000, 10'000};
  Money money{amount->read_with(mark).e4 / divisors.at(static_cast<std::size_t>(*decimals))};
  money.e4 += field != Field::shipping && money.e4 > 0 ? surcharge_.e4 : 0;
  return Priced{field == Field::shipping || !has_vat_rate_ ? money : with_vat(money, mapped_.vat_added),
                before.empty() ? currency : before, !before.empty()};
}

void refuse_ambiguous(std::string_view text, std::int64_t line) {
  const Amount amount = parse_amount(text).value();
  throw Refusal::with_fix(
      Code::decimal_mark_unclear,
      "The number \"{}\" at line {} could be {} or {}, and the feed's prices do not settle it.",
      printable(text), line, to_string(amount.value), to_string(amount.read_with(0)))
      .at({line, 0, printable(text)});
}

}  // namespace pricefeed
