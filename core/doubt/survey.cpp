#include "doubt/survey.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <re2/re2.h>

#include "mapping/amount.hpp"
#include "mapping/dates.hpp"
#include "model/currency.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

std::string_view top_level_domain(std::string_view link) {
  std::string_view host = link.substr(link.find("//") + 2);
  host = host.substr(0, host.find_first_of("/:?"));
  return host.substr(host.rfind('.') + 1);
}

/// The `$` of `<span>&#36;</span>19.95`, if that is the price.
std::string sign_beside(std::string_view value, Money price) {
  static const RE2 tag("<[^<>]*>");
  std::string text(shortened(value, 500));
  RE2::GlobalReplace(&text, tag, "");
  decode_entities(text);
  const Amount amount = parse_amount(text).value_or(Amount{});
  const std::string_view sign = amount.before.empty() ? amount.after : amount.before;
  return std::string(amount.value == price && is_currency_sign(sign) ? sign : "");
}

}  // namespace

void Survey::add(const Mapped& mapped, const SurveySample& sample) {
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
  if (offers <= 5000 &&
      first_prices_.try_emplace(hash_of(offer.id, hash_of(offer.seller)), offer.price).first->second !=
          offer.price) {
    repeated_id = offer.id;
  }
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
  // A name that promises a price is checked in every record. Of any other field, a sample shows how it
  // behaves.
  constexpr std::int64_t sample_size = 2000;

  const FieldName& name = field.meaning;
  if (field.filled <= sample_size && name.suggests(Hint::end)) {
    const Time end = parse_time(value, DayEdge::end, options_.zone).value_or(never);
    field.earliest_end =
        std::min(field.earliest_end, end > Time(std::chrono::days(2)) ? end : never);  // 1970 is no date.
  }
  if (field.filled <= 20 && field.price_sign.empty() && name.suggests(Hint::price) &&
      !name.suggests(Hint::other_price)) {
    field.price_sign = sign_beside(value, mapped.offer.price);
  }
  if (field.filled <= sample_size ||
      ((name.suggests(Hint::price) || name.suggests(Hint::sale)) && !name.suggests(Hint::other_price))) {
    const bool is_percentage = name.suggests(Hint::sale) && value.ends_with('%');
    value.remove_suffix(is_percentage ? 1 : 0);
    field.no_amounts += field.comparison.add(value, mapped.offer) ? 0 : 1;
    field.offers_sampled = field.filled == sample_size ? offers : 0;
  }
}

}  // namespace pricefeed
