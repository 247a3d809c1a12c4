#include "import/stages/supplement_file.hpp"

#include <algorithm>

#include "base/language/field_name.hpp"
#include "base/text/wording.hpp"
#include "feed/doubt/doubts.hpp"
#include "feed/doubt/survey_sample.hpp"
#include "fetch/file_date.hpp"
#include "import/stages/delivery_doubts.hpp"
#include "import/stages/mapping_pipeline.hpp"
#include "rules/guard/guards.hpp"

namespace pricefeed {

namespace {

[[noreturn]] void refuse_supplement(Code code, std::string what, std::string hint = "") {
  Refusal refusal(code, std::move(what));
  refusal.reason.hint = std::move(hint);
  throw Refusal(refusal);
}

/// Where the main feed's prices are in cents, say, nothing tells whether the supplement's are too.
void check_price_rule(const ShopSettings& shop, const Supplement& supplement) {
  const auto is_price = [](const FieldRule& rule) {
    return rule.name == name_of(Field::price) || rule.name == name_of(Field::sale_price);
  };
  const auto has = [](const Mapping& own, const auto& test) {
    return std::ranges::any_of(own.fields, test) || std::ranges::any_of(own.conversions, test);
  };
  if (has(shop.mapping.own, [&](const FieldRule& rule) { return is_price(rule) && rule.factor; }) &&
      !has(supplement.feed->mapping.own, is_price)) {
    refuse_supplement(
        Code::reading_doubtful,
        "The main feed's prices are multiplied, and it is not known whether the supplement's must be too.",
        fmt::format("Set price under [supplements.{}.fields], with or without multiply.", supplement.name));
  }
}

/// A supplement needs no price, so one under an unknown name would be passed over without a word.
void check_has_no_unread_price(const OpenedFeed& feed, const Supplement& supplement) {
  for (const std::string& field : feed.layout().fields) {
    const auto reads_it = [&](const std::string& source) { return is_named_by(source, field); };
    if (may_name_the_price(FieldName(field)) && std::ranges::none_of(feed.plan().sources, reads_it) &&
        !is_ignored(field, feed.plan(), feed.shop().mapping)) {
      refuse_supplement(Code::reading_doubtful,
                        fmt::format("The field {} is not read, and may be the price.", in_quotes(field)),
                        fmt::format("If it is, set price = {0} under [supplements.{1}.fields]. If not, set "
                                    "ignore = [{0}] under [supplements.{1}.feed].",
                                    in_quotes(field), supplement.name));
    }
  }
}

/// As in a main feed, how most of its prices look is asked about only at first.
void check_doubts(const OpenedFeed& feed, const FeedPass& pass, const Supplement& supplement, bool is_first,
                  Time now) {
  for (const Doubt& doubt : doubts_about_delivery(feed, pass, {}, now)) {
    if (is_first || !doubt.is_statistical) {
      refuse_supplement(
          Code::reading_doubtful, doubt.reason.what,
          fmt::format("{} These tables go under [supplements.{}].", doubt.advice, supplement.name));
    }
  }
}

/// Its size is measured in records, since its other values come and go.
void check_has_not_shrunk(std::int64_t records, const SupplementState& last, const Supplement& supplement) {
  const double limit = supplement.feed->guards.max_shrink_percent;
  if (static_cast<double>(last.records - records) * 100 > limit * static_cast<double>(last.records)) {
    refuse_supplement(
        Code::size_shrunk,
        fmt::format("It has shrunk from {} to {}; the limit is {}%. {}", counted(last.records, "record"),
                    grouped(records), limit, info_of(Code::size_shrunk).fix),
        fmt::format("If that is meant, set guards.max_shrink_percent = 100 under [supplements.{}].",
                    supplement.name));
  }
}

}  // namespace

SupplementFile read_supplement(Store& store, const ShopSettings& shop, const Supplement& supplement,
                               const File& file, const std::string& charset, const SupplementState& last,
                               Time now) {
  const OpenedFeed feed(file, charset, *supplement.feed, store, now);
  const auto overlay = std::make_shared<Overlay>(
      "supplement " + supplement.name, !feed.plan().gives(Field::add_vat_percent) &&
                                           !names_gross_price(feed.plan().price_name_in(feed.layout())));
  Evidence evidence;
  bool has_prices = false;
  const auto take = [&](const MappedRecord& record) {
    const Mapped& mapped = record.mapped;
    overlay->add(mapped, record.line,
                 mapped.names_currency || feed.plan().currency_source == CurrencySource::feed);
    if (std::ranges::count(mapped.faults, Code::bad_price, &Fault::code) > 0) {
      evidence.unreadable_records.add_id(mapped.offer.id);
    } else if (mapped.status == Mapped::Status::usable) {
      ++evidence.offers;
      has_prices = has_prices || mapped.offer.price.e4 > 0 || mapped.offer.sale;
    }
    return true;
  };
  const FeedPass pass = map_feed(feed, {}, {.take_mapped = take}, {});
  overlay->seal();
  has_prices ? check_price_rule(shop, supplement) : check_has_no_unread_price(feed, supplement);
  check_doubts(feed, pass, supplement, last.records == 0, now);
  check_has_not_shrunk(overlay->size(), last, supplement);

  const std::string& date = feed.content().date();
  if (pass.ended_mid_line() && overlay->digest() != last.digest) {
    evidence.cut_off_part = "";
  }
  evidence.outdated_file = is_outdated(date, last.date, now) ? feed.content().name_of_part(0) : "";
  const Baseline before{.ended_mid_line = last.ended_mid_line || last.records == 0};
  for (const Reason& reason : judge_delivery(evidence, before, supplement.feed->guards)) {
    refuse_supplement(reason.code, reason.what);
  }
  return {overlay, pass.ended_mid_line(), date};
}

}  // namespace pricefeed
