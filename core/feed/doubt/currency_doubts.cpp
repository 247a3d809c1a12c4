#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "base/language/word_lists.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/doubt/doubts.hpp"
#include "model/currency.hpp"

namespace pricefeed {
namespace {

/// Something in the feed that speaks for a currency.
struct CurrencySign {
  std::string currency;
  std::string said;
  std::string field{};  ///< The one that has it in each record.
};

std::optional<CurrencySign> sign_in_links(const Survey& survey) {
  if (const std::string code = ascii_upper(survey.currency_in_links); is_common_currency_code(code)) {
    return CurrencySign{code, fmt::format("the shop's links ask for {}", code)};
  }
  const auto most =
      std::ranges::max_element(survey.domains, {}, [](const auto& domain) { return domain.second; });
  if (const std::string_view currency = most == survey.domains.end() ? "" : currency_of_country(most->first);
      !currency.empty()) {
    return CurrencySign{
        std::string(currency),
        fmt::format("the shop's links end in .{}, where prices are in {}", most->first, currency)};
  }
  return std::nullopt;
}

/// Adds the currency that a name and its value state, if they do.
void add_statement(std::vector<CurrencySign>& signs, const ReadFeed& feed, const std::string& name,
                   const FieldName& meaning, std::string_view value, const std::string& field = "") {
  const bool is_about_price =
      !meaning.suggests(Hint::other_price) || meaning.words() == std::vector<std::string>{"unit"};
  // These signs mean a currency under whatever name they stand.
  const bool is_unmistakable =
      std::ranges::count(split("zł Kč £ ₺ ₽ ₴ грн руб", " "), value) > 0;
  const bool is_currency =
      meaning.suggests(Hint::currency) || is_common_currency_code(value) || is_unmistakable;
  if (const std::string_view code =
          is_about_price && is_currency ? currency_of(value, feed.plan.currency) : "";
      !code.empty()) {
    signs.push_back({std::string(code), fmt::format("{} is {}", in_quotes(name), in_quotes(value)), field});
  }
}

std::vector<CurrencySign> statements_outside_records(const ReadFeed& feed) {
  static const FieldName no_name("");
  static const Phrases currency_names("currencies", {"$", "£", "€", "CHF", "PLN"});
  std::vector<CurrencySign> signs;
  for (const auto& [path, value] : feed.envelope.values()) {
    if (feed.survey.ignores(path)) {
      continue;
    }
    if (!mentions_other_costs(path) && (value.count == 1 || path.ends_with("currency"))) {
      add_statement(signs, feed, path, FieldName(path.substr(path.rfind('/') + 1)), value.text);
    }
    // A line above a CSV header, such as "Prices in GBP".
    for (const std::string_view word :
         split(feed.layout.format == Format::csv ? value.text : std::string_view(), " ,;\t.:()\"")) {
      const std::string_view named = word == "€" || word == "$" ? word : currency_names.meaning_of(word);
      const std::string_view expected = currency_of(named, feed.plan.currency);
      add_statement(signs, feed, path, no_name,
                    named.empty()      ? word
                    : expected.empty() ? usual_currency_of(named)
                                       : expected);
    }
  }
  return signs;
}

/// What the feed says of its currency where the plan does not look.
std::vector<CurrencySign> unread_statements(const ReadFeed& feed) {
  std::vector<CurrencySign> signs;
  for (const UnreadField& field : feed.survey.fields) {
    if (!field.is_read && !field.has_many_values) {
      for (const auto& [value, count] : field.values) {
        add_statement(signs, feed, field.name, field.meaning, value, field.name);
      }
    }
  }
  std::ranges::move(statements_outside_records(feed), std::back_inserter(signs));
  const std::string source = feed.price_source();
  std::vector<std::string> codes = FieldName(source).words();
  // A sign that the plan could resolve has decided the currency, so this is one that several share.
  codes.emplace_back(usual_currency_of(currency_sign_in_name(source)));
  for (const std::string& word : codes) {
    if (const std::string code = ascii_upper(word); is_common_currency_code(code)) {
      signs.push_back({code, fmt::format("the price is read from {}", in_quotes(source))});
    }
  }
  return signs;
}

/// Why the currency that was taken may be wrong, when the shop's own file names none.
std::optional<CurrencySign> sign_against_default(const ReadFeed& feed) {
  const Plan& plan = feed.plan;
  const std::string& site = feed.options.currency;
  const std::vector<std::string>& usual = plan.dialect->currencies;
  auto links = sign_in_links(feed.survey);

  for (const UnreadField& field : feed.survey.fields) {
    if (!field.is_read && !field.price_sign.empty() &&
        currency_of(field.price_sign, plan.currency) != plan.currency) {
      return CurrencySign{
          std::string(usual_currency_of(field.price_sign)),
          fmt::format("{} writes them with {}", in_quotes(field.name), in_quotes(field.price_sign))};
    }
  }
  // A currency cell that is merged over several rows has its value in the first only.
  const auto is_currency = [](const std::string& field) { return FieldName(field).suggests(Hint::currency); };
  if (const std::string& named = feed.survey.other_currency;
      feed.layout.is_sheet && !named.empty() && !feed.survey.names_plans_currency &&
      std::ranges::any_of(feed.layout.fields, is_currency)) {
    return CurrencySign{named, fmt::format("other rows are in {}", named)};
  }
  if (links && links->currency != plan.currency) {
    return links;
  }
  if (!usual.empty() && !site.empty() && plan.currency != site) {
    return CurrencySign{
        site, fmt::format("that is only what the dialect {} usually has, and the site's currency is {}",
                          plan.preset, site)};
  }
  if (!usual.empty() && !site.empty() && std::ranges::count(usual, site) == 0 && !links) {
    return CurrencySign{usual.front(),
                        fmt::format("feeds of the dialect {} are usually in {}", plan.preset, usual.front())};
  }
  if (site.empty() && usual.size() > 1 && !links) {
    return CurrencySign{usual[1],
                        fmt::format("feeds of the dialect {} can be in {}", plan.preset, listed(usual))};
  }
  return std::nullopt;
}

Remedy priced_in(const std::string& currency) {
  return remedy_by("The prices are in " + currency, "currency", in_quotes(currency));
}

}  // namespace

std::string currency_stated_by(const ReadFeed& part) {
  const std::vector<CurrencySign> signs = statements_outside_records(part);
  const bool agrees = std::ranges::count(signs, part.plan.currency, &CurrencySign::currency) > 0;
  return agrees ? part.plan.currency : signs.empty() ? "" : signs.front().currency;
}

void add_currency_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  const Plan& plan = feed.plan;
  if (feed.survey.without_currency == 0 || plan.currency_source == CurrencySource::feed) {
    return;
  }
  const std::vector<CurrencySign> stated = unread_statements(feed);
  const auto other =
      std::ranges::find_if(stated, [&](const CurrencySign& sign) { return sign.currency != plan.currency; });
  const bool is_settled = plan.currency_source == CurrencySource::shop;
  if (other != stated.end() && !other->field.empty()) {
    doubts.push_back(
        doubt_about_field("currency", other->field,
                          fmt::format("The prices are read as {}, but {}.", plan.currency, other->said),
                          fmt::format("If that field has their currency, set currency = {} under [fields].",
                                      in_quotes(other->field)),
                          {remedy_by(in_quotes(other->field) + " has the currency", "fields.currency",
                                     in_quotes(other->field))}));
    return;
  }
  // Unless a supplement states its currency, it has that of each offer.
  if (is_settled || (other == stated.end() && (!stated.empty() || feed.options.is_supplement))) {
    return;
  }
  const std::string examples = feed.survey.prices.examples();
  if (const auto sign = other != stated.end() ? *other
                        : feed.read.is_pushed ? std::nullopt
                                              : sign_against_default(feed)) {
    doubts.push_back(
        make_doubt("currency", plan.currency + " or " + sign->currency,
                   fmt::format("The prices, such as {}, have no currency and are read as {}, but {}.",
                               examples, plan.currency, sign->said),
                   fmt::format(R"(Set currency = "{}" or currency = "{}" at the top of the shop's file.)",
                               sign->currency, plan.currency),
                   {priced_in(sign->currency), priced_in(plan.currency)}));
    doubts.back().is_statistical = other == stated.end() && plan.currency_source != CurrencySource::nobody;
  } else if (plan.currency_source == CurrencySource::nobody && feed.options.has_site) {
    doubts.push_back(make_doubt(
        "currency", plan.currency,
        fmt::format(
            "The prices, such as {}, have no currency, and the settings name none. They are read as {}.",
            examples, plan.currency),
        fmt::format(
            R"(Set currency = "{}", or the right code, at the top of pricefeed.toml or of the shop's file.)",
            plan.currency),
        {priced_in(plan.currency)}));
  }
}

}  // namespace pricefeed
