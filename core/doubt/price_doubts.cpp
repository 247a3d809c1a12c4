#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "doubt/doubts.hpp"
#include "mapping/vocabulary.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"
#include "read/variants.hpp"

namespace pricefeed {
namespace {

using Hint = FieldName::Hint;

enum class Suspicion : std::uint8_t { none, gross, retail, sale };

/// Judges a field that has amounts by its name, and where that says nothing, by how it follows the price.
Suspicion suspicion_of(const UnreadField& field, const Survey& survey) {
  const std::int64_t offers = field.offers_sampled > 0 ? field.offers_sampled : survey.offers;
  const FieldName& name = field.meaning;
  const PriceComparison& amounts = field.comparison;
  const bool is_named_price = name.suggests(Hint::price);
  const bool is_flag_or_rate = std::ranges::all_of(field.values, [&](const auto& value) {
    return !truth_of(value.first).empty() || (name.suggests(Hint::tax) && is_vat_rate(value.first));
  });
  if (amounts.different == amounts.hundredths || is_flag_or_rate ||
      (name.suggests(Hint::no_money) && !is_named_price)) {
    return Suspicion::none;
  }
  const bool adds_vat = amounts.is_usual(amounts.with_vat);
  if (name.suggests(Hint::other_price) &&
      !(is_named_price && name.suggests(Hint::sale) && amounts.reduced > 0)) {
    return adds_vat && name.suggests(Hint::gross) && amounts.same == 0 ? Suspicion::gross : Suspicion::none;
  }
  if (adds_vat && (is_named_price || name.suggests(Hint::gross) || amounts.prices >= 3)) {
    return Suspicion::gross;
  }
  // A net price is never the one to publish, unless it is that of a sale.
  const bool is_net =
      amounts.is_usual(amounts.without_vat) && (name.suggests(Hint::net) || amounts.different >= offers);
  if (is_net && (name.suggests(Hint::net) || !name.suggests(Hint::sale))) {
    return Suspicion::none;
  }
  const bool is_mostly_lower = amounts.reduced >= amounts.marked_up;
  if (name.suggests(Hint::sale) && (is_named_price || field.no_amounts == 0)) {
    return is_mostly_lower ? Suspicion::sale : Suspicion::retail;
  }
  if (name.suggests(Hint::tax) && !is_named_price) {
    return Suspicion::none;
  }
  if (is_named_price ? !name.suggests(Hint::no_money) || amounts.is_usual(amounts.like_money)
                     : (name.suggests(Hint::gross) || name.suggests(Hint::retail)) &&
                           amounts.reduced + amounts.marked_up > 0) {
    return is_mostly_lower && amounts.reduced > 0 ? Suspicion::sale : Suspicion::retail;
  }
  const bool is_money =
      field.no_amounts == 0 && (amounts.is_usual(amounts.like_money) || amounts.prices >= 3);
  if (is_money && amounts.reduced == amounts.different && 10 * amounts.different <= 8 * offers) {
    return Suspicion::sale;
  }
  return is_money && amounts.marked_up == amounts.different && amounts.prices >= 3 &&
                 amounts.is_usual(amounts.like_money)
             ? Suspicion::retail
             : Suspicion::none;
}

/// The start of a path that leads to a variant, such as `variants/variant` in `variants/variant/price`.
std::string variant_in(const ReadFeed& feed, const std::string& path) {
  const char separator = feed.layout.format == Format::xml ? '/' : '.';
  const std::size_t last = path.rfind(separator);
  const std::string holder = path.substr(0, last);
  if (feed.layout.format == Format::csv || last == std::string::npos ||
      !is_variant_name(holder.substr(holder.rfind(separator) + 1))) {
    return "";
  }
  const std::string& record = feed.layout.record_path.back();
  return record.empty() ? holder : record + separator + holder;
}

std::optional<Doubt> doubt_about_amounts(const ReadFeed& feed, const UnreadField& field) {
  const std::string name = in_quotes(field.name);
  const bool may_be_price = field.meaning.suggests(Hint::price) &&
                            !field.meaning.suggests(Hint::other_price) &&
                            !field.meaning.suggests(Hint::no_money);
  const Suspicion suspicion = suspicion_of(field, feed.survey);
  if (const std::string variant = variant_in(feed, field.name);
      !variant.empty() && may_be_price && (suspicion != Suspicion::none || !field.stand_in.empty())) {
    return !feed.read.record.empty()
               ? std::nullopt
               : std::optional(
                     doubt_about_field("variants", field.name,
                                       fmt::format("Some products have variants with prices of their own in "
                                                   "{} ({}), and those are not read.",
                                                   name,
                                                   field.stand_in.empty() ? field.comparison.examples
                                                                          : printable(field.stand_in)),
                                       fmt::format("To publish the variants, set record = {} under [feed].",
                                                   in_quotes(variant))));
  }
  const Field settled_by = suspicion == Suspicion::sale ? Field::sale_price : Field::price;
  if (suspicion == Suspicion::none || (feed.has_own_rule(settled_by) && !feed.is_new(field.name))) {
    return std::nullopt;
  }
  const bool is_reduction =
      suspicion == Suspicion::sale && field.comparison.reduced == 0 && !field.meaning.suggests(Hint::price);
  const char* reading = suspicion == Suspicion::gross  ? "the price with VAT"
                        : is_reduction                 ? "a discount that the price does not show yet"
                        : suspicion == Suspicion::sale ? "a sale price"
                                                       : "the price that customers pay";
  Doubt doubt = doubt_about_field(
      "price", field.name,
      fmt::format("The field {} is not read, and may be {}. The price is read from {}. It has {}.", name,
                  reading, in_quotes(feed.price_source()), field.comparison.examples),
      is_reduction ? "If it is, ask the shop for a field with the reduced price."
                   : fmt::format("If it is, set {} = {} under [fields].", name_of(settled_by), name));
  const FieldName& meaning = field.meaning;
  doubt.is_statistical = !meaning.suggests(Hint::sale) && (!may_be_price || meaning.suggests(Hint::net));
  return doubt;
}

/// Whether a name and its value say that prices are without VAT, as `vat_included="false"` does.
bool says_net(const FieldName& name, std::string_view value) {
  if (name.suggests(Hint::other_price)) {
    return false;
  }
  const std::string_view truth = truth_of(value);
  const FieldName said(value);
  if (!truth.empty()) {
    return (name.suggests(Hint::tax) || name.suggests(Hint::price)) &&
           name.suggests(truth == "true" ? Hint::net : Hint::gross) &&
           (truth == "false" || !name.suggests(Hint::gross));
  }
  return (name.suggests(Hint::tax) || name.suggests(Hint::price)) && said.suggests(Hint::net) &&
         said.words().size() <= 4;
}

/// What shows that the prices lack VAT; empty when nothing does.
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
    for (const auto& [value, count] : field.values) {
      if (says_net(field.meaning, value)) {
        return fmt::format("{} is {}", in_quotes(field.name), in_quotes(value));
      }
    }
  }
  for (const auto& [path, value] : feed.envelope.values()) {
    if (value.count == 1 && says_net(FieldName(path.substr(path.rfind('/') + 1)), value.text)) {
      return fmt::format("{} is {}", in_quotes(path), in_quotes(value.text));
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
    if (!field.is_read && field.meaning.suggests(Hint::minor_unit) &&
        (field.values.contains("2") || field.values.contains("100")) && field.values.size() == 1) {
      return fmt::format("{} is {}", in_quotes(field.name), field.values.begin()->first);
    }
  }

  const std::string& currency = feed.survey.without_currency == 0 && !feed.survey.other_currency.empty()
                                    ? feed.survey.other_currency
                                    : feed.plan.currency;
  return feed.survey.prices.look_like_cents(currency, feed.layout.format == Format::json)
             ? fmt::format("they are all whole numbers, and high for {}", currency)
             : "";
}

void add_doubts_about_the_price_itself(const ReadFeed& feed, bool has_gross_field,
                                       std::vector<Doubt>& doubts) {
  const std::string source = in_quotes(feed.price_source());
  const auto add = [&](std::string_view kind, std::string_view suspected, const std::string& sign,
                       std::string_view factor) {
    if (!sign.empty()) {
      doubts.push_back(
          make_doubt(kind, feed.price_source(),
                     fmt::format("The prices in {}, such as {}, may be {}: {}.", source,
                                 feed.survey.prices.examples(), suspected, sign),
                     fmt::format("If they are, set price = {{ from = {0}, {1} }} under [fields]{2}. If not, "
                                 "set price = {0} there.",
                                 source, factor, kind == "net" ? ", with the shop's VAT rate" : "")));
      doubts.back().is_statistical = true;
    }
  };
  const double rate = feed.survey.prices.vat_rate_that_rounds().value_or(21);
  add("net", "without VAT", has_gross_field ? "" : sign_of_net_prices(feed),
      fmt::format("multiply = {:g}, round = 2", 1 + rate / 100));
  add("cents", "in cents", sign_of_cents(feed), "multiply = 0.01");
}

}  // namespace

void add_price_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  bool has_gross_field = false;
  for (const UnreadField& field : feed.survey.fields) {
    if (auto doubt = field.is_read ? std::nullopt : doubt_about_amounts(feed, field)) {
      doubts.push_back(std::move(*doubt));
      has_gross_field = has_gross_field || suspicion_of(field, feed.survey) == Suspicion::gross;
    }
  }
  if (feed.survey.offers > 0 && !feed.has_own_rule(Field::price)) {
    add_doubts_about_the_price_itself(feed, has_gross_field, doubts);
  }
}

}  // namespace pricefeed
