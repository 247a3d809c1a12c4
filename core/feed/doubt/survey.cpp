#include "feed/doubt/survey.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/amount.hpp"
#include "feed/mapping/dates.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "model/currency.hpp"
#include "model/gtin.hpp"

namespace pricefeed {
namespace {

constexpr std::int64_t sample_size = 2000;

std::string_view top_level_domain(std::string_view link) {
  std::string_view host = link.substr(link.find("//") + 2);
  host = host.substr(0, host.find_first_of("/:?"));
  return host.substr(host.rfind('.') + 1);
}

/// What a page shows of `<del>9.00</del> <ins><span>&#36;</span>7.50</ins>`: `$7.50`.
std::string shown_text(std::string_view markup) {
  static const RE2 unseen(R"(^.*<ins\b[^<>]*>|</ins>.*|<[^<>]*(?:>|$))");
  std::string text(markup);
  RE2::GlobalReplace(&text, unseen, "");
  decode_entities(text);
  return text;
}

/// The `$` of `$19.95`, if that is the price.
std::string sign_beside(std::string_view text, Money price) {
  const Amount amount = parse_amount(text).value_or(Amount{});
  const std::string_view sign = amount.before.empty() ? amount.after : amount.before;
  return std::string(amount.value == price && is_currency_sign(sign) ? sign : "");
}

void try_as_standard_field(UnreadField& field, std::string_view value) {
  ++field.tried;
  field.gtins += Gtin::parse(value) ? 1 : 0;
  field.links += value.starts_with("http") && !is_picture_link(value) ? 1 : 0;
  const bool is_worded =
      !parse_amount(value) && (field.meaning.suggests(Hint::stock) || truth_of(value).empty());
  field.availabilities += is_worded && !availability_of(value).empty() ? 1 : 0;
}

}  // namespace

bool is_picture_link(std::string_view link) {
  static const RE2 ending(R"((?i)\.(jpe?g|png|webp|gif))");
  return RE2::PartialMatch(link, ending);
}

void Survey::add_price(const Mapped& mapped, const SurveySample& sample) {
  if (!learns_from(mapped)) {
    return;
  }
  if (mapped.status == Mapped::Status::usable) {
    add_offer(sample.price, mapped);
  } else if (mapped.status == Mapped::Status::unreadable_price && !sample.second_price.empty()) {
    several_prices = fmt::format("{} and {} for {}", printable(sample.price, 20),
                                 printable(sample.second_price, 20), printable(mapped.offer.id, 40));
  } else if (mapped.status == Mapped::Status::withdrawn) {
    note_remark(mapped.offer.id);
  } else if (mapped.status == Mapped::Status::no_id) {
    note_remark(sample.price);
    note_remark(mapped.faults.back().value);
  }
}

void Survey::add(const Mapped& mapped, const SurveySample& sample) {
  for (std::size_t at = 0; at < switch_values.size(); ++at) {
    if (auto& values = switch_values[at]; values.size() <= UnreadField::most_values) {
      values[sample.switch_values[at]] |= mapped.status != Mapped::Status::filtered;
    }
  }
  if (!learns_from(mapped)) {
    return;
  }
  add_price(mapped, sample);
  if (const Offer& offer = mapped.offer; mapped.status == Mapped::Status::usable && offers <= 5000) {
    const auto [first, is_new] =
        first_prices_.try_emplace(hash_of(offer.id, hash_of(offer.seller)), offer.price);
    has_repeated_ids = has_repeated_ids || !is_new;
    repeated_id = first->second != offer.price ? offer.id : repeated_id;
  }
  const bool has_telling_values =
      mapped.status != Mapped::Status::unreadable_price || !sample.second_price.empty();
  for (std::size_t at = 0; at < sample.size(); ++at) {
    const auto [name, text, is_read] = sample[at];
    UnreadField* field = field_named(name, at);
    if (field != nullptr && !field->is_read) {
      field->is_read = is_read && field->filled == 0;
      if (has_telling_values) {
        add_value(*field, text, mapped);
      }
    }
  }
}

void Survey::note_remark(std::string_view text) {
  constexpr int most_remarks = 1000;
  if (net_remark.empty() && text.find(' ') != std::string_view::npos && ++remarks_ <= most_remarks &&
      says_without_vat(text)) {
    net_remark = text;
  }
}

void Survey::add_offer(std::string_view written_price, const Mapped& mapped) {
  const Offer& offer = mapped.offer;
  ++offers;

  prices.add(written_price, offer.price);
  has_surcharges = has_surcharges || mapped.has_surcharge;
  if (mapped.names_currency) {
    names_plans_currency = names_plans_currency || offer.currency == plan_.currency;
    if (other_currency.empty() && offer.currency != plan_.currency) {
      other_currency = offer.currency;
    }
    return;
  }
  if (++without_currency <= 1000 && !offer.url.empty()) {
    ++domains[ascii_lower(top_level_domain(offer.url))];
    static const RE2 parameter(R"([?&](?i:cur|currency|currency_?code)=([A-Za-z]{3})(?:&|$))");
    if (without_currency <= 20) {
      RE2::PartialMatch(offer.url, parameter, &currency_in_links);
    }
  }
}

UnreadField* Survey::field_named(std::string_view name, std::size_t position) {
  constexpr std::size_t most_fields = 2000;
  by_position_.resize(std::max(by_position_.size(), position + 1));
  UnreadField*& field = by_position_[position];
  if (field != nullptr && field->name == name) {
    return field;
  }
  auto known = by_name_.find(name);
  if (known == by_name_.end() && fields.size() < most_fields) {
    known = by_name_.emplace(name, &fields.emplace_back(UnreadField{std::string(name)})).first;
  }
  return field = known == by_name_.end() ? nullptr : known->second;
}

void Survey::add_value(UnreadField& field, std::string_view value, const Mapped& mapped) const {
  if (value.empty()) {
    field.empty += mapped.status == Mapped::Status::usable ? 1 : 0;
    return;
  }

  ++field.filled;
  if (mapped.status == Mapped::Status::withdrawn || mapped.status == Mapped::Status::no_id) {
    if (amount_near(value, {}).value_or(Money{}).e4 > 0 && ++field.stand_ins == 1) {
      field.stand_in = value;
    }
    return;
  }
  if (!field.has_many_values) {
    const std::string_view start = shortened(value, 40);
    const auto known = field.values.find(start);
    ++(known != field.values.end() ? known : field.values.emplace(start, 0).first)->second;
    field.has_many_values = field.values.size() > UnreadField::most_values;
  }
  if (mapped.status != Mapped::Status::usable) {
    return;
  }
  if (field.tried < UnreadField::most_tried) {
    try_as_standard_field(field, value);
  }
  note_date(field, value, mapped.offer);
  compare_with_price(field, value, mapped.offer);
}

void Survey::note_date(UnreadField& field, std::string_view value, const Offer& offer) const {
  const bool is_undated_sale = offer.sale && !offer.sale->start && !offer.sale->end;
  field.filled_in_sales += is_undated_sale ? 1 : 0;
  const bool may_end_offer = field.filled <= sample_size && field.meaning.suggests(Hint::end);
  if (!may_end_offer && !(is_undated_sale && field.filled_in_sales <= 3)) {
    return;
  }
  // Of a date's two readings, either serves.
  const Time time =
      parse_time(value, DayEdge::end, options_.zone, [] { return DateOrders(1); }).value_or(Time{});
  if (time > Time(std::chrono::days(2))) {  // 1970 is no date.
    field.earliest_end = may_end_offer ? std::min(field.earliest_end, time) : never;
    field.date_in_sale = is_undated_sale ? value : field.date_in_sale;
  }
}

/// A name that promises a price is checked in every record. Of any other field, a sample shows how it
/// behaves.
void Survey::compare_with_price(UnreadField& field, std::string_view value, const Offer& offer) const {
  const FieldName& name = field.meaning;
  const bool may_be_price =
      (name.suggests(Hint::price) || name.suggests(Hint::sale)) && !name.suggests(Hint::other_price);
  if (field.filled > sample_size && (!may_be_price || field.is_markup)) {
    return;
  }
  std::string shown;
  if (may_be_price && name.suggests(Hint::price) && value.starts_with('<')) {
    static const RE2 first_amount(R"((\d[\d.,]*(?:\pZ\d{3}[\d.,]*)*))");
    field.is_markup = true;
    shown = shown_text(value);
    value = shown;
    if (field.filled <= 20 && says_without_vat(shown.substr(shown.find_last_of("0123456789") + 1))) {
      field.net_suffix = shown;
    }
    field.price_sign = field.price_sign.empty() ? sign_beside(value, offer.price) : field.price_sign;
    if (re2::StringPiece amount; RE2::PartialMatch(shown, first_amount, &amount)) {
      value = {amount.data(), amount.size()};
    }
  } else if (field.filled <= 20 && field.price_sign.empty() && may_be_price && name.suggests(Hint::price)) {
    field.price_sign = sign_beside(value, offer.price);
  }
  value.remove_suffix(name.suggests(Hint::sale) && value.ends_with('%') ? 1 : 0);
  field.no_amounts += field.comparison.add(value, offer) ? 0 : 1;
  field.offers_sampled = field.filled == sample_size ? offers : 0;
}

}  // namespace pricefeed
