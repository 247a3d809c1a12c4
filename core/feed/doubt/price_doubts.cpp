#include <algorithm>
#include <optional>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/language/word_lists.hpp"
#include "base/text/wording.hpp"
#include "feed/doubt/doubts.hpp"
#include "feed/mapping/standard_names.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "feed/read/variants.hpp"

namespace pricefeed {
namespace {

enum class Suspicion : std::uint8_t { none, gross, retail, sale };

/// Whether the field's numbers are no money at all: flags, VAT rates, measures or codes.
bool has_no_prices(const UnreadField& field) {
  const FieldName& name = field.meaning;
  const bool is_flag_or_rate = std::ranges::all_of(field.values, [&](const auto& value) {
    return !truth_of(value.first).empty() || (name.suggests(Hint::tax) && is_vat_rate(value.first));
  });
  const bool is_constant =
      field.values.size() == 1 && field.comparison.prices >= 3 && !name.suggests(Hint::sale);
  return is_flag_or_rate || field.is_markup ||
         (!name.suggests(Hint::price) && (name.suggests(Hint::no_money) || is_constant ||
                                          (name.suggests(Hint::code) && field.comparison.like_money == 0)));
}

/// Nothing when the name does not tell.
std::optional<Suspicion> suspicion_by_name(const UnreadField& field) {
  const FieldName& name = field.meaning;
  const PriceComparison& amounts = field.comparison;
  const bool is_mostly_lower = amounts.reduced >= amounts.marked_up;
  if (name.suggests(Hint::sale) && (name.suggests(Hint::price) || field.no_amounts == 0)) {
    return is_mostly_lower ? Suspicion::sale : Suspicion::retail;
  }
  if (name.suggests(Hint::tax) && !name.suggests(Hint::price)) {
    return Suspicion::none;
  }
  const bool is_price = name.suggests(Hint::price)
                            ? !name.suggests(Hint::no_money) || amounts.is_usual(amounts.like_money)
                            : (name.suggests(Hint::gross) || name.suggests(Hint::retail)) &&
                                  amounts.reduced + amounts.marked_up > 0;
  if (!is_price) {
    return std::nullopt;
  }
  return is_mostly_lower && amounts.reduced > 0 ? Suspicion::sale : Suspicion::retail;
}

/// A purchase price is below the price in every record and ends anyhow. A sale price is in only some, or ends
/// as prices do.
Suspicion suspicion_by_behaviour(const UnreadField& field, std::int64_t offers) {
  const PriceComparison& amounts = field.comparison;
  const bool is_written_as_money = amounts.is_usual(amounts.like_money);
  if (field.no_amounts > 0 || (!is_written_as_money && amounts.prices < 3)) {
    return Suspicion::none;
  }
  const bool is_sparse = 10 * amounts.different <= 8 * offers;
  if (amounts.reduced == amounts.different &&
      (is_sparse || (amounts.prices >= 2 && amounts.like_shop_price == amounts.different))) {
    return Suspicion::sale;
  }
  return amounts.marked_up == amounts.different && amounts.prices >= 3 && is_written_as_money
             ? Suspicion::retail
             : Suspicion::none;
}

Suspicion suspicion_of(const UnreadField& field, const Survey& survey) {
  const std::int64_t offers = field.offers_sampled > 0 ? field.offers_sampled : survey.offers;
  const FieldName& name = field.meaning;
  const PriceComparison& amounts = field.comparison;
  if (amounts.different == amounts.hundredths || has_no_prices(field)) {
    return Suspicion::none;
  }
  const bool adds_vat = amounts.is_usual(amounts.with_vat);
  if (name.suggests(Hint::other_price) &&
      !(name.suggests(Hint::price) && name.suggests(Hint::sale) && amounts.reduced > 0)) {
    return adds_vat && name.suggests(Hint::gross) && amounts.same == 0 ? Suspicion::gross : Suspicion::none;
  }
  if (adds_vat && (name.suggests(Hint::price) || name.suggests(Hint::gross) || amounts.prices >= 3)) {
    return Suspicion::gross;
  }
  // The price without its VAT is never the one to publish.
  if (amounts.is_usual(amounts.without_vat) &&
      (name.suggests(Hint::net) || (amounts.different >= offers && !name.suggests(Hint::sale)))) {
    return Suspicion::none;
  }
  return suspicion_by_name(field).value_or(suspicion_by_behaviour(field, offers));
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

/// `variant` is the start of the field's path.
std::optional<Doubt> doubt_about_variants(const ReadFeed& feed, const UnreadField& field,
                                          const std::string& variant) {
  if (!feed.read.record.empty() || (field.comparison.different == 0 && field.stand_in.empty())) {
    return std::nullopt;
  }
  return doubt_about_field(
      "variants", field.name,
      fmt::format("Some products have variants with prices of their own in {} ({}), and those are not read.",
                  in_quotes(field.name),
                  field.stand_in.empty() ? field.comparison.examples : printable(field.stand_in)),
      fmt::format("To publish the variants, set record = {} under [feed].", in_quotes(variant)),
      {remedy_by("Publish the variants", "feed.record", in_quotes(variant))});
}

/// Whether it says how much is taken off, and not what is left. Set as the sale price, a discount of 10 would
/// sell the article for 10.
bool is_discount(const UnreadField& field) {
  const PriceComparison& amounts = field.comparison;
  const bool follows_price =
      amounts.is_usual(amounts.like_money) && amounts.reduced == amounts.different && amounts.prices > 1;
  return field.meaning.suggests(Hint::sale) && !field.meaning.suggests(Hint::price) && !follows_price;
}

/// If the price that is read lacks VAT, so may the former price and the sale price beside it.
void add_ways_for_other_prices(const ReadFeed& feed, std::vector<Remedy>& remedies, std::string& advice) {
  if (!feed.source_of(Field::regular_price).empty()) {
    remedies.front().settings["fields.regular_price"] = in_quotes("");
    advice += R"( Set regular_price = "" too, unless the former price has VAT.)";
  }
  if (const std::string sale_price = feed.source_of(Field::sale_price); !sale_price.empty()) {
    remedies.push_back(remedies.front());
    remedies.front().words += ", and the sale price has VAT too";
    remedies.front().settings["fields.sale_price"] = in_quotes(sale_price);
    remedies.back().words += ", and sale prices are left out";
    remedies.back().settings["fields.sale_price"] = in_quotes("");
    advice += " If the sale price lacks VAT too, set add_vat_percent there instead.";
  }
}

std::optional<Doubt> doubt_about_amounts(const ReadFeed& feed, const UnreadField& field) {
  if (const std::string variant = variant_in(feed, field.name);
      !variant.empty() &&
      may_name_the_price(FieldName(field.name.substr(field.name.find_last_of("/.") + 1)))) {
    return doubt_about_variants(feed, field, variant);
  }
  const std::string name = in_quotes(field.name);
  const std::string source = in_quotes(feed.price_source());
  if (field.stand_ins > feed.survey.offers && feed.survey.offers > 0 && may_name_the_price(field.meaning) &&
      !feed.has_own_rule(Field::price)) {
    Doubt doubt = doubt_about_field(
        "price", field.name,
        fmt::format("Most records have nothing in {}, which the price is read from, but have an amount in "
                    "{}, such as {}.",
                    source, name, printable(field.stand_in)),
        fmt::format("If that is their price, set price = [{}, {}] under [fields].", source, name),
        {remedy_by("That is their price", "fields.price", fmt::format("[{}, {}]", source, name))});
    doubt.is_statistical = true;
    return doubt;
  }
  const Suspicion suspicion = suspicion_of(field, feed.survey);
  const Field settled_by = suspicion == Suspicion::sale ? Field::sale_price : Field::price;
  if (suspicion == Suspicion::none || (feed.has_own_rule(settled_by) && !feed.is_new(field.name))) {
    return std::nullopt;
  }
  const char* reading = suspicion == Suspicion::gross ? "the price with VAT" : "a sale price";
  std::string advice = fmt::format("If it is, set {} = {} under [fields].", name_of(settled_by), name);
  std::vector<Remedy> remedies{
      remedy_by(name + (suspicion == Suspicion::sale ? " is the sale price" : " is the price"),
                fmt::format("fields.{}", name_of(settled_by)), name)};
  if (is_discount(field)) {
    remedies.clear();
    reading = "a discount that the price does not show yet";
    advice = "If it is a percentage or an amount off, ask the shop for a field with the reduced price.";
  } else if (suspicion == Suspicion::gross) {
    add_ways_for_other_prices(feed, remedies, advice);
  } else if (suspicion == Suspicion::retail) {
    reading = "the price that customers pay";
    advice += fmt::format(" If it is a former price, set regular_price = {} there.", name);
    remedies.push_back(remedy_by(name + " is a former price", "fields.regular_price", name));
  }
  Doubt doubt = doubt_about_field(
      "price", field.name,
      fmt::format("The field {0} is not read, and may be {1}. The price is read from {2}, and {0} has {3}.",
                  name, reading, source, field.comparison.examples),
      advice, std::move(remedies));
  doubt.is_statistical = !field.meaning.suggests(Hint::sale) &&
                         (!may_name_the_price(field.meaning) || field.meaning.suggests(Hint::net));
  return doubt;
}

/// A field that tells apart several prices for one article: `price/@type`, or a column such as
/// `customer_group`.
std::optional<Doubt> doubt_about_price_kinds(const ReadFeed& feed, const UnreadField& field) {
  if (field.values.size() < 2 || field.has_many_values) {
    return std::nullopt;
  }
  std::vector<std::string> kinds;
  std::ranges::transform(field.values, std::back_inserter(kinds),
                         [](const auto& kind) { return in_quotes(kind.first); });
  const std::string source = feed.price_source();
  std::vector<Remedy> remedies;
  if (!feed.survey.several_prices.empty() && field.name.starts_with(source + "/@")) {
    const auto path_of = [&](const std::string& kind) {
      return in_quotes(fmt::format("{}[{}='{}']", source, field.name.substr(source.size() + 1), kind));
    };
    for (const auto& [kind, count] : field.values) {
      remedies.push_back(remedy_by(in_quotes(kind) + " is the price", "fields.price", path_of(kind)));
    }
    return doubt_about_field(
        "kinds", field.name,
        fmt::format(
            "Some records have several prices, such as {}, and are skipped. {} tells them apart as {}.",
            feed.survey.several_prices, in_quotes(field.name), listed(kinds)),
        fmt::format("Choose one for price, and maybe one for sale_price, as in price = {} under [fields].",
                    path_of(field.values.begin()->first)),
        std::move(remedies));
  }
  const bool names_kinds =
      (field.meaning.suggests(Hint::retail) || field.meaning.suggests(Hint::price)) && field.no_amounts > 0;
  const bool counts_pieces =
      field.values.contains("1") &&
      std::ranges::all_of(field.values, [](const auto& value) { return parse_integer(value.first) > 0; });
  if (!feed.survey.repeated_id.empty() && (names_kinds || counts_pieces)) {
    for (const std::string& kind : kinds) {
      remedies.push_back(filtering("Take the rows with " + kind, field.name, "equals = " + kind));
    }
    Doubt doubt = doubt_about_field(
        "kinds", field.name,
        fmt::format("The id {} has several rows with different prices, and the first is taken. {} may tell "
                    "them apart as {}.",
                    printable(feed.survey.repeated_id, 40), in_quotes(field.name), listed(kinds)),
        fmt::format(
            "Choose one at the top of the shop's file, as in filter = {{ source = {}, equals = {} }}.",
            in_quotes(field.name), counts_pieces ? in_quotes("1") : kinds.back()),
        std::move(remedies));
    doubt.is_statistical = true;
    return doubt;
  }
  return std::nullopt;
}

/// Wholesalers quote small parts per 100 or 1,000, and say so in a column.
std::optional<Doubt> doubt_about_price_unit(const ReadFeed& /*feed*/, const UnreadField& field) {
  static const RE2 many_pieces(
      R"((?i)(?:(per|pro|je|par|por|za|/) ?)?(?:10|100|1[.,]?000)(?:[.,]0+)? ?(\pL*)\.?)");
  static const Phrases pieces("sizes", {"pieces", "pieces_outside_titles"});
  static const Phrases units("names", {"unit"});
  const auto says_many = [&](const auto& value) {
    std::string per;
    std::string unit;
    return RE2::FullMatch(value.first, many_pieces, &per, &unit) && (unit.empty() || pieces.contains(unit)) &&
           (!per.empty() || field.meaning.suggests(Hint::price_unit) || units.contains(field.name));
  };
  const auto many = std::ranges::find_if(field.values, says_many);
  // A column of prices per piece has other amounts too.
  if (many == field.values.end() || field.has_many_values || (field.comparison.like_shop_price > 0)) {
    return std::nullopt;
  }
  const std::string test = "not_equals = " + in_quotes(many->first);
  return doubt_about_field(
      "unit", field.name,
      fmt::format("The field {} is not read, and may say that a price is for many pieces. It is {} in {}.",
                  in_quotes(field.name), in_quotes(many->first), counted(many->second, "record")),
      fmt::format(
          "If customers can buy fewer, ask the shop for the price of one. To leave those offers out, set "
          "filter = {{ source = {}, {} }} at the top of the shop's file.",
          in_quotes(field.name), test),
      {filtering("Leave those offers out", field.name, test)});
}

/// Without its dates, a sale would be online before it starts and after it ends.
std::optional<Doubt> doubt_about_sale_dates(const ReadFeed& feed, const UnreadField& field) {
  const bool is_only_in_sales =
      field.filled_in_sales == field.filled && 2 * field.filled <= feed.survey.offers;
  const bool is_named_so = field.meaning.suggests(Hint::sale);
  if (field.date_in_sale.empty() || !(is_named_so || is_only_in_sales)) {
    return std::nullopt;
  }
  const std::string name = in_quotes(field.name);
  Doubt doubt = doubt_about_field(
      "dates", field.name,
      fmt::format("The field {} is not read, and may say when a sale holds. It has dates such as {}.", name,
                  printable(field.date_in_sale, 40)),
      fmt::format("If it does, set sale_start = {0} or sale_end = {0} under [fields].", name),
      {remedy_by(name + " is the sale's start", "fields.sale_start", name),
       remedy_by(name + " is the sale's end", "fields.sale_end", name)});
  doubt.is_statistical = !is_named_so;
  return doubt;
}

/// A surcharge is without VAT. Beside a price that has VAT already, no rate is known to add to it.
void add_doubt_about_surcharge(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  const std::string source = feed.source_of(Field::price_surcharge);
  if (feed.survey.has_surcharges && !feed.plan.gives(Field::add_vat_percent) &&
      !feed.has_own_rule(Field::price_surcharge) &&
      (names_gross_price(feed.price_source()) || feed.has_own_rule(Field::price))) {
    doubts.push_back(make_doubt(
        "surcharge", source,
        fmt::format("The amounts in {} are added to the price, but they may lack VAT.", in_quotes(source)),
        fmt::format(
            R"(To add 20% VAT to them, set price_surcharge = {{ from = {}, multiply = 1.2 }} under [fields]. )"
            R"(If the price includes them, set price_surcharge = "" there.)",
            in_quotes(source)),
        {remedy_by("The price includes them", "fields.price_surcharge", in_quotes(""))}));
  }
}

/// Variants may be numbered within their product, and then neither id tells all rows apart.
void add_doubt_about_variant_ids(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  if (!feed.survey.has_repeated_ids || feed.has_own_rule(Field::id)) {
    return;
  }
  const StandardNames names(feed.layout.fields, feed.layout.format);
  if (const auto ids = names.sources_for(Field::id, false); !ids.empty() && !names.variant_id().empty()) {
    const std::string rule = fmt::format(R"({{ from = [{}, {}], join = "-" }})", in_quotes(ids.front()),
                                         in_quotes(names.variant_id()));
    doubts.push_back(make_doubt(
        "ids", names.variant_id(),
        fmt::format(
            "Some rows have the same id in {}, and only the first is taken. They may be different variants.",
            in_quotes(feed.source_of(Field::id))),
        fmt::format("If they are, set id = {} under [fields].", rule),
        {remedy_by("Make the id of the product's and the variant's", "fields.id", rule)}));
    doubts.back().is_statistical = true;
  }
}

}  // namespace

void add_price_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  add_doubt_about_variant_ids(feed, doubts);
  add_doubt_about_surcharge(feed, doubts);
  bool has_gross_field = false;
  for (const UnreadField& field : feed.survey.fields) {
    for (const auto doubt_about :
         {doubt_about_price_unit, doubt_about_amounts, doubt_about_price_kinds, doubt_about_sale_dates}) {
      if (auto doubt = field.is_read ? std::nullopt : doubt_about(feed, field)) {
        doubts.push_back(std::move(*doubt));
        has_gross_field = has_gross_field || suspicion_of(field, feed.survey) == Suspicion::gross;
        break;
      }
    }
  }
  if (feed.survey.offers > 0 && !feed.has_own_rule(Field::price)) {
    add_price_basis_doubts(feed, has_gross_field || feed.plan.gives(Field::add_vat_percent), doubts);
  }
}

}  // namespace pricefeed
