#include "doubt/survey.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>
#include <re2/re2.h>

#include "mapping/amount.hpp"
#include "mapping/currency.hpp"
#include "mapping/dates.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"
#include "read/source.hpp"

namespace pricefeed {
namespace {

std::string_view top_level_domain(std::string_view link) {
  std::string_view host = link.substr(link.find("//") + 2);
  host =
      host.substr(0, static_cast<std::size_t>(
                         std::ranges::find_if(host, [](char c) { return c == '/' || c == ':' || c == '?'; }) -
                         host.begin()));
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

bool is_read_by(const Plan& plan, std::size_t source, std::string_view name, std::string_view value,
                const Record& record) {
  // A reader hands out views of one text, so the same address is the same field, whatever XPath led there.
  const auto has_value = [&](const Record* one) {
    return one != nullptr &&
           std::ranges::count(one->values[source], value.data(), &std::string_view::data) > 0;
  };
  const std::string_view element =
      name.find('@') == std::string_view::npos ? name.substr(0, name.find('/')) : name;
  const std::string key = name_key(plan.sources[source]);
  return has_value(&record) || has_value(record.product) || key == name_key(name) || key == name_key(element);
}

bool Survey::ignores(std::string_view name) const {
  const auto is_it = [key = name_key(name)](const std::string& ignored) {
    return NamePattern(ignored, "").matches(key);
  };
  return std::ranges::any_of(options_.ignore, is_it) || std::ranges::any_of(plan_.dialect->ignore, is_it);
}

void Survey::add(Reader& reader, const Record& record, const Mapper& mapper, const Mapped& mapped) {
  if (mapped.status == Mapped::Status::usable) {
    add_offer(mapper, mapped);
  } else if (const auto texts = mapper.fields().all(Field::price);
             mapped.status == Mapped::Status::unreadable_price && texts.size() > 1) {
    several_prices = fmt::format("{} and {} for {}", printable(texts[0], 20), printable(texts[1], 20),
                                 printable(mapped.offer.id, 40));
  } else if (mapped.status != Mapped::Status::withdrawn && mapped.status != Mapped::Status::no_id) {
    return;
  }
  std::size_t position = 0;
  const auto visit = [&](std::string_view name, std::string_view value) {
    if (UnreadField* field = field_named(name, position++); field != nullptr && !field->is_read) {
      add_value(*field, trim(value), record, mapped);
    }
  };
  reader.for_each_field(std::ref(visit));
}

void Survey::add_offer(const Mapper& mapper, const Mapped& mapped) {
  const Offer& offer = mapped.offer;
  ++offers;

  prices.add(mapper.fields().first(Field::price), offer.price);
  if (offers <= 5000 &&
      first_prices_.try_emplace(hash_of(offer.id), offer.price).first->second != offer.price) {
    repeated_id = offer.id;
  }
  if (mapped.names_currency) {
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
    known->second->is_read = ignores(name);
  }
  return field = known == by_name_.end() ? nullptr : known->second;
}

void Survey::add_value(UnreadField& field, std::string_view value, const Record& record,
                       const Mapped& mapped) const {
  if (value.empty()) {
    field.empty += mapped.status == Mapped::Status::usable ? 1 : 0;
    return;
  }
  for (std::size_t source = 0; field.filled == 0 && source < plan_.sources.size() && !field.is_read;
       ++source) {
    field.is_read = is_read_by(plan_, source, field.name, value, record);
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
  using Hint = FieldName::Hint;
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
    field.no_amounts +=
        field.comparison.add(
            name.suggests(Hint::sale) && value.ends_with('%') ? value.substr(0, value.size() - 1) : value,
            mapped.offer)
            ? 0
            : 1;
    field.offers_sampled = field.filled == sample_size ? offers : 0;
  }
}

}  // namespace pricefeed
