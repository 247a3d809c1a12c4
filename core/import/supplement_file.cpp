#include "import/supplement_file.hpp"

#include <algorithm>

#include "doubt/doubts.hpp"
#include "doubt/field_name.hpp"
#include "doubt/survey_sample.hpp"
#include "import/mapping_pipeline.hpp"
#include "text/wording.hpp"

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
  if (std::ranges::any_of(shop.mapping.own.fields,
                          [&](const FieldRule& rule) { return is_price(rule) && rule.factor; }) &&
      std::ranges::none_of(supplement.feed->mapping.own.fields, is_price)) {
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

/// A supplement cannot be approved, so only what its fields say outright counts against it. Its currency is
/// that of each offer.
void check_doubts(const OpenedFeed& feed, const FeedPass& pass, const Supplement& supplement, Time now) {
  for (const Doubt& doubt : doubts_about({feed.shop().mapping,
                                          feed.shop().read,
                                          feed.layout(),
                                          feed.plan(),
                                          pass.survey,
                                          pass.envelope,
                                          {},
                                          now,
                                          feed.content().is_paged()})) {
    if (!doubt.is_statistical && !(doubt.reason.topic.starts_with("currency") && doubt.field.empty())) {
      refuse_supplement(
          Code::reading_doubtful, doubt.reason.what,
          fmt::format("{} These tables go under [supplements.{}].", doubt.advice, supplement.name));
    }
  }
}

}  // namespace

SupplementFile read_supplement(Store& store, const ShopSettings& shop, const Supplement& supplement,
                               const File& file, const std::string& charset, Time now) {
  const OpenedFeed feed(file, charset, *supplement.feed, store);
  const auto overlay = std::make_shared<Overlay>(
      "supplement " + supplement.name, !feed.plan().gives(Field::add_vat_percent) &&
                                           !names_gross_price(price_source_of(feed.plan(), feed.layout())));
  bool has_prices = false;
  const auto take = [&](const MappedRecord& record) {
    const Mapped& mapped = record.mapped;
    overlay->add(mapped, record.line,
                 mapped.names_currency || feed.plan().currency_source == CurrencySource::feed);
    has_prices = has_prices || (mapped.status == Mapped::Status::usable &&
                                (mapped.offer.price.e4 > 0 || mapped.offer.sale));
    return true;
  };
  const FeedPass pass = map_feed(feed, {}, {.take_mapped = take}, {});
  overlay->seal();
  if (has_prices) {
    check_price_rule(shop, supplement);
  } else {
    check_has_no_unread_price(feed, supplement);
  }
  check_doubts(feed, pass, supplement, now);
  if (const std::int64_t unreadable = overlay->unreadable_prices();
      4 * unreadable > overlay->size() && (unreadable >= 10 || unreadable >= overlay->size())) {
    refuse_supplement(Code::offers_removed,
                      fmt::format("{} of its {} cannot be read. {}", grouped(unreadable),
                                  counted(overlay->size(), "price"), info_of(Code::bad_price).fix));
  }
  return {overlay, pass.ended_mid_line, feed.content().date()};
}

void check_against_last(const SupplementFile& file, const SupplementState& last,
                        const Supplement& supplement) {
  const std::int64_t records = file.overlay->size();
  const double limit = supplement.feed->guards.max_shrink_percent;
  if (static_cast<double>(last.records - records) * 100 > limit * static_cast<double>(last.records)) {
    refuse_supplement(
        Code::size_shrunk,
        fmt::format("It has shrunk from {} to {}; the limit is {}%. {}", counted(last.records, "record"),
                    grouped(records), limit, info_of(Code::size_shrunk).fix),
        fmt::format("If that is meant, set guards.max_shrink_percent = 100 under [supplements.{}].",
                    supplement.name));
  }
  if (file.ended_mid_line && !last.ended_mid_line && last.records > 0 &&
      file.overlay->digest() != last.digest) {
    refuse_supplement(Code::feed_truncated,
                      "It ends in the middle of a line, unlike the last good one, so its last record may be "
                      "cut off. End every line with a line break.");
  }
  if (!file.date.empty() && file.date < last.date) {
    refuse_supplement(Code::file_outdated,
                      "Its newest complete file is older than the last good one. Upload a newer file.");
  }
}

}  // namespace pricefeed
