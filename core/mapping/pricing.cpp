#include "mapping/pricing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mapping/amount.hpp"
#include "mapping/currency.hpp"
#include "mapping/dates.hpp"
#include "mapping/vocabulary.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"

namespace pricefeed {
namespace {

struct ShippingRate {
  std::string_view country;
  std::string_view cost;
};

/// Google's and Meta's text form: `NL::Standard:4.95 EUR,BE:::6,95 EUR`.
std::vector<ShippingRate> shipping_rates(std::string_view text) {
  std::vector<ShippingRate> rates;
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    const bool next_begins = at < text.size() && (text[at] == ';' || text[at] == ',') &&
                             trim(text.substr(at + 1)).substr(0, 3).ends_with(':');
    if (at < text.size() && !next_begins) {
      continue;
    }
    const std::string_view rate = trim(text.substr(begin, at - begin));
    std::string_view cost = rate;
    // The cost is the fourth part, and handling and transit times may follow it.
    for (int part = 1; part < 4 && cost.find(':') != std::string_view::npos; ++part) {
      cost.remove_prefix(cost.find(':') + 1);
    }
    rates.push_back({rate.substr(0, rate.find(':')), trim(cost.substr(0, cost.find(':')))});
    begin = at + 1;
  }
  return rates;
}

}  // namespace

Pricing::Pricing(const MappingOptions& options, std::string currency, const FieldValues& fields,
                 Mapped& mapped, std::function<char()> decimal_mark)
    : options_(options),
      currency_(std::move(currency)),
      fields_(fields),
      mapped_(mapped),
      decimal_mark_(std::move(decimal_mark)) {}

void Pricing::apply(std::int64_t line) {
  line_ = line;
  mapped_.status = read_price();
  if (mapped_.status == Mapped::Status::usable) {
    read_regular_price();
    read_sale();
    read_shipping();
  }
}

Mapped::Status Pricing::read_price() {
  if (fields_.is_spoilt(Field::price) || fields_.is_spoilt(Field::currency)) {
    return Mapped::Status::unreadable_price;
  }
  const auto texts = fields_.all(Field::price);
  const std::string_view text = fields_.first(Field::price);
  const auto unreadable = [&](std::string_view value) {
    mapped_.faults.push_back({Code::bad_price, value});
    return Mapped::Status::unreadable_price;
  };
  // Where the price is in cents by the feed's own word, it takes the shop's rule to say so.
  if (const std::string_view divisor = fields_.first(Field::price_divisor);
      !divisor.empty() && divisor != "1" &&
      std::ranges::count(options_.own.fields, name_of(Field::price), &FieldRule::name) == 0) {
    return unreadable(text);
  }
  const std::string_view stated = fields_.first(Field::currency);
  const std::string_view currency = stated.empty() ? currency_ : currency_of(stated, currency_);
  const auto price = read(text, currency, Field::price);
  if (text.empty() || (price && price->money.e4 == 0)) {
    mapped_.faults.push_back({Code::no_price, text});
    return Mapped::Status::withdrawn;
  }
  if (currency.empty()) {
    return unreadable(stated);
  }
  const bool contradicted = std::ranges::any_of(texts, [&](std::string_view other) { return other != text; });
  if (!price || contradicted || (!stated.empty() && price->currency != currency)) {
    return unreadable(text);
  }
  mapped_.offer.price = price->money;
  mapped_.offer.currency = price->currency;
  return Mapped::Status::usable;
}

void Pricing::read_regular_price() {
  const auto regular = read_beside_price(fields_.first(Field::regular_price), Field::regular_price);
  mapped_.offer.regular_price = regular > mapped_.offer.price ? regular : std::nullopt;
}

void Pricing::read_sale() {
  mapped_.offer.sale.reset();
  const auto price = read_beside_price(fields_.first(Field::sale_price), Field::sale_price);
  if (price && price->e4 > 0 && price < mapped_.offer.price) {
    if (Sale sale{*price, {}, {}}; read_sale_window(sale)) {
      mapped_.offer.sale = sale;
    }
  }
}

bool Pricing::read_sale_window(Sale& sale) {
  if (fields_.is_spoilt(Field::sale_window) || fields_.is_spoilt(Field::sale_start) ||
      fields_.is_spoilt(Field::sale_end)) {
    return false;
  }
  std::string_view start = fields_.first(Field::sale_start);
  std::string_view end = fields_.first(Field::sale_end);
  const std::string_view window = fields_.first(Field::sale_window);
  // Dates may have slashes of their own, and then the middle one parts them.
  std::size_t slash = window.find('/');
  for (auto more = std::ranges::count(window, '/') / 2; more > 0; --more) {
    slash = window.find('/', slash + 1);
  }
  if (slash != std::string_view::npos) {
    start = trim(window.substr(0, slash));
    end = trim(window.substr(slash + 1));
  }
  sale.start = parse_time(start, DayEdge::start, options_.zone);
  sale.end = parse_time(end, DayEdge::end, options_.zone);
  const bool bad_start = !start.empty() && !sale.start;
  if (bad_start || (!end.empty() && !sale.end) || (!window.empty() && slash == std::string_view::npos)) {
    mapped_.faults.push_back({Code::bad_sale, !window.empty() ? window : bad_start ? start : end});
    return false;
  }
  return true;
}

void Pricing::read_shipping() {
  auto& cheapest = mapped_.offer.shipping;
  cheapest.reset();
  const auto consider = [&](std::string_view text) {
    const auto cost = read_beside_price(text, Field::shipping);
    cheapest = cost && (!cheapest || cost < cheapest) ? cost : cheapest;
  };
  for (const std::string_view text : fields_.all(Field::shipping)) {
    if (text.find(':') == std::string_view::npos) {
      consider(text);
      continue;
    }
    for (const auto [country, cost] : shipping_rates(text)) {
      if (options_.country.empty() || country.size() != 2 || ascii_upper(country) == options_.country) {
        consider(cost);
      }
    }
  }
}

std::optional<Money> Pricing::read_beside_price(std::string_view text, Field field) {
  if (text.empty()) {
    return std::nullopt;
  }
  const std::string& currency = mapped_.offer.currency;
  const auto stated =
      field == Field::regular_price
          ? FieldValues::Values()
          : fields_.all(field == Field::shipping ? Field::shipping_currency : Field::sale_currency);
  const bool agrees = std::ranges::all_of(
      stated, [&](std::string_view one) { return currency_of(one, currency) == currency; });
  if (const auto priced = read(text, currency, field);
      priced && ((agrees && priced->currency == currency) || priced->money.e4 == 0)) {
    return priced->money;
  }
  if (field == Field::shipping && means_free(text)) {
    return Money{0};
  }
  mapped_.faults.push_back({field == Field::shipping ? Code::bad_shipping : Code::bad_sale, text});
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
  return mark == 0 ? std::nullopt
                   : std::optional(Priced{amount->read_with(mark), before.empty() ? currency : before});
}

void refuse_ambiguous(std::string_view text, std::int64_t line) {
  const Amount amount = parse_amount(text).value();
  throw Refusal(
      Code::decimal_mark_unclear,
      fmt::format(
          "The number \"{}\" at line {} could be {} or {}, and the feed's prices do not settle it. {}",
          printable(text), line, to_string(amount.value), to_string(amount.read_with(0)),
          info_of(Code::decimal_mark_unclear).fix),
      {line, 0, printable(text)});
}

}  // namespace pricefeed
