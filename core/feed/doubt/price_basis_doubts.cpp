#include <fmt/core.h>

#include "feed/doubt/doubts.hpp"
#include "feed/mapping/vocabulary.hpp"

namespace pricefeed {

// Whether the price that is read lacks VAT, or is in cents.
namespace {

/// Whether a name and its value say that prices are without VAT, as `vat_included="false"` does.
bool says_net(const FieldName& name, std::string_view value) {
  if (name.suggests(Hint::other_price) || name.suggests(Hint::title)) {
    return false;
  }
  if (const std::string_view truth = truth_of(value); !truth.empty()) {
    const bool says_so = truth == "true" ? name.suggests(Hint::net) && !name.suggests(Hint::gross)
                                         : name.suggests(Hint::gross);
    return says_so && (name.is_about_prices() || name.words() == std::vector<std::string>{"netto"});
  }
  const FieldName said(value);
  return says_without_vat(value) ||
         (name.is_about_prices() && said.suggests(Hint::net) && said.words().size() <= 4);
}

/// The opposite: `vat_included="true"`, or `Prices incl. VAT`.
bool says_gross(const FieldName& name, std::string_view value) {
  const std::string_view truth = truth_of(value);
  const FieldName said(value);
  const bool is_about_prices = name.is_about_prices() || said.is_about_prices();
  return truth.empty() ? is_about_prices && said.suggests(Hint::gross) && !says_net(name, value)
                       : says_net(name, truth == "true" ? "false" : "true");
}

using SaysIt = bool (*)(const FieldName&, std::string_view);

/// The first name and value outside the records that `says_it`; empty when none does.
std::string statement_outside_records(const ReadFeed& feed, SaysIt says_it) {
  for (const auto& [path, value] : feed.envelope.values()) {
    if (value.count == 1 && !mentions_other_costs(path) && !feed.survey.ignores(path) &&
        says_it(FieldName(path.substr(path.rfind('/') + 1)), value.text)) {
      return fmt::format("{} is {}", in_quotes(path), in_quotes(value.text));
    }
  }
  return "";
}

/// The same, in the records or outside them.
std::string statement(const ReadFeed& feed, SaysIt says_it) {
  // Once `price[@type='gross']` is chosen, `price/@type` speaks of the other prices.
  const std::string source = feed.price_source();
  const std::string siblings = source.substr(0, source.find('[')) + "/@";
  const bool is_chosen = source.find('[') != std::string::npos;
  for (const UnreadField& field : feed.survey.fields) {
    if (field.is_read || field.has_many_values ||
        (is_chosen && field.name.starts_with(siblings) && names_gross_price(source))) {
      continue;
    }
    for (const auto& [value, count] : field.values) {
      if (says_it(field.meaning, value)) {
        return fmt::format("{} is {}", in_quotes(field.name), in_quotes(value));
      }
    }
  }
  return statement_outside_records(feed, says_it);
}

/// What says outright that the prices lack VAT; empty when nothing does.
std::string statement_of_net_prices(const ReadFeed& feed) {
  if (feed.plan.dialect->has_net_prices) {
    return fmt::format("so are all prices of the dialect {}", feed.plan.preset);
  }
  if (!feed.survey.net_remark.empty()) {
    return "a row says " + in_quotes(feed.survey.net_remark);
  }
  for (const UnreadField& field : feed.survey.fields) {
    if (field.is_markup && !field.is_read && field.comparison.is_usual(field.comparison.with_vat)) {
      return fmt::format("{} shows them with VAT ({})", in_quotes(field.name), field.comparison.examples);
    }
    if (!field.net_suffix.empty() && !field.is_read) {
      return fmt::format("{} says {}", in_quotes(field.name), in_quotes(field.net_suffix));
    }
  }
  return statement(feed, says_net);
}

bool says_cents(const FieldName& name, std::string_view value) {
  return name.suggests(Hint::minor_unit)
             ? value == "2" || value == "100" || value == "true"
             : name.suggests(Hint::price) && FieldName(value).suggests(Hint::minor_unit);
}

/// What else suggests that the prices lack VAT; empty when nothing does.
std::string sign_of_net_prices(const ReadFeed& feed) {
  if (const FieldName source(feed.price_source()); source.suggests(Hint::net)) {
    return "its name says so";
  }
  for (const UnreadField& field : feed.survey.fields) {
    const PriceComparison& amounts = field.comparison;
    if (field.is_read) {
      continue;
    }
    if (field.meaning.suggests(Hint::tax) && amounts.is_usual(amounts.vat_on_top) &&
        field.values.size() >= 2 && !field.meaning.suggests(Hint::other_price)) {
      return fmt::format("{} has the VAT that would come on top ({})", in_quotes(field.name),
                         amounts.examples);
    }
    if (field.meaning.suggests(Hint::net) && field.meaning.suggests(Hint::price) &&
        !field.meaning.suggests(Hint::other_price) && !field.meaning.suggests(Hint::sale) &&
        amounts.same > 4 * amounts.different) {
      return fmt::format("{} has the same amounts", in_quotes(field.name));
    }
  }
  const auto rate = feed.survey.prices.vat_rate_that_rounds();
  return rate ? fmt::format("adding {}% turns most of them into round prices", *rate) : "";
}

std::string sign_of_cents(const ReadFeed& feed) {
  if (FieldName(feed.price_source()).suggests(Hint::minor_unit)) {
    return "its name says so";
  }
  for (const UnreadField& field : feed.survey.fields) {
    if (!field.is_read && field.meaning.suggests(Hint::price) &&
        field.comparison.is_usual(field.comparison.hundredths)) {
      return fmt::format("{} has {}", in_quotes(field.name), field.comparison.examples);
    }
  }

  const std::string& currency = feed.survey.without_currency == 0 && !feed.survey.other_currency.empty()
                                    ? feed.survey.other_currency
                                    : feed.plan.currency;
  return feed.survey.prices.look_like_cents(currency, feed.layout.format == Format::json)
             ? fmt::format("they are all whole numbers, and high for {}", currency)
             : "";
}

/// A rate that the prices bear out, or else Europe's usual ones.
std::vector<Remedy> ways_to_add_vat(std::optional<double> rate) {
  std::vector<Remedy> remedies;
  for (const double percent : rate ? std::vector{*rate} : std::vector<double>{19, 20, 21, 22, 23, 25}) {
    remedies.push_back(remedy_by(fmt::format("Add {:g}% VAT", percent), "fields.add_vat_percent",
                                 fmt::format("{{ value = {:g} }}", percent)));
  }
  return remedies;
}

std::string in_cents(const std::string& source) {
  return fmt::format("{{ from = {}, multiply = 0.01 }}", in_quotes(source));
}

std::vector<Remedy> ways_to_read_cents(const ReadFeed& feed) {
  const Remedy prices = remedy_by("They are in cents", "fields.price", in_cents(feed.price_source()));
  const std::string shipping = feed.source_of(Field::shipping);
  if (shipping.empty()) {
    return {prices};
  }
  Remedy both{"They are in cents, and so is the shipping", prices.settings};
  both.settings["fields.shipping"] = in_cents(shipping);
  return {both, {"They are in cents, and the shipping is not", prices.settings}};
}

}  // namespace

PriceTerms terms_stated_by(const ReadFeed& part) {
  const bool is_net = !statement_outside_records(part, says_net).empty();
  const bool is_stated = is_net || !statement_outside_records(part, says_gross).empty();
  return {currency_stated_by(part), is_stated ? std::optional(!is_net) : std::nullopt};
}

void add_price_basis_doubts(const ReadFeed& feed, bool has_gross_field, std::vector<Doubt>& doubts) {
  const std::string source = in_quotes(feed.price_source());
  // `denial` is what the operator says if the suspicion is wrong.
  const auto add = [&](std::string_view kind, std::string_view suspicion, const char* denial,
                       const std::string& stated, const std::string& inferred, std::string_view advice,
                       std::vector<Remedy> remedies) {
    const std::string& sign = stated.empty() ? inferred : stated;
    const std::string subject = fmt::format("whether {} is {}", feed.price_source(), suspicion);
    if (!sign.empty() && !feed.survey.ignores(subject)) {
      remedies.push_back({denial, ignoring(subject).settings});
      doubts.push_back(
          make_doubt(kind, feed.price_source(),
                     fmt::format("The prices in {}, such as {}, may be {}: {}.", source,
                                 feed.survey.prices.examples(), suspicion, sign),
                     fmt::format("If they are, {}. If not, set price = {} there.", advice, source),
                     std::move(remedies)));
      doubts.back().is_statistical = stated.empty();
    }
  };
  const auto rate = feed.survey.prices.vat_rate_that_rounds();
  add("net", "without VAT", "They have VAT already", has_gross_field ? "" : statement_of_net_prices(feed),
      has_gross_field ? "" : sign_of_net_prices(feed),
      fmt::format("set add_vat_percent = {{ value = {:g} }} under [fields], with the shop's VAT rate or the "
                  "field that has it",
                  rate.value_or(21)),
      ways_to_add_vat(rate));
  if (feed.plan.gives(Field::add_vat_percent) && names_gross_price(feed.price_source())) {
    add("gross", "with VAT already", "They lack VAT, so go on adding it",
        "its name says so, yet add_vat_percent is set", "", "take add_vat_percent out of [fields]",
        {remedy_by("They have VAT, so add none", "fields.add_vat_percent", in_quotes(""))});
  }
  const auto is_multiplied = [](const BoundRule& bound) {
    return bound.is_own && bound.field == index_of(Field::price) && bound.rule->factor;
  };
  if (std::ranges::none_of(feed.plan.rules, is_multiplied)) {
    add("cents", "in cents", "They are not in cents", statement(feed, says_cents), sign_of_cents(feed),
        fmt::format("set price = {} under [fields]", in_cents(feed.price_source())),
        ways_to_read_cents(feed));
  }
}

}  // namespace pricefeed
