#include "operate/onboard/field_proposals.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include <fmt/core.h>

#include "base/language/field_name.hpp"
#include "base/text/text.hpp"
#include "feed/doubt/doubts.hpp"
#include "feed/mapping/dates.hpp"
#include "feed/mapping/vocabulary.hpp"

namespace pricefeed {
namespace {

/// A source as a candidate. Each of its scores is 0 where it cannot serve, and else higher for a better fit.
struct SourceFit {
  const SourceField& field;
  std::int64_t records;
  FieldName name{field.name};

  bool is_mostly(std::int64_t count) const { return field.filled > 0 && 10 * count >= 7 * field.filled; }
  bool is_well_filled() const { return 2 * field.filled >= records; }
  /// For a link or a title: `count` values are of that kind, most values differ, and they are no pictures.
  bool tells_articles_apart(std::int64_t count) const {
    return is_mostly(count) && is_well_filled() && 2 * field.different > field.filled &&
           !name.suggests(Hint::picture);
  }
  int bonus(Hint hint, int points) const { return name.suggests(hint) ? points : 0; }

  /// An id must outlive changes to the article, so codes go before links, and links before names.
  int as_id() const {
    const bool changes =
        name.suggests(Hint::price) || name.suggests(Hint::other_price) || name.suggests(Hint::picture) ||
        (!name.suggests(Hint::code) && (name.suggests(Hint::no_money) || is_mostly(field.with_cents)) &&
         !is_mostly(field.gtins));
    if (!field.is_unique || field.filled != records || changes || field.sample.size() > 200 ||
        parse_time(field.sample, DayEdge::start, cctz::utc_time_zone())) {
      return 0;
    }
    return name.suggests(Hint::code) && !is_mostly(field.gtins) ? 5
           : is_mostly(field.gtins)                             ? 4
           : field.links > 0                                    ? 2
           : field.sample.find(' ') == std::string::npos        ? 3
                                                                : 1;
  }

  int as_price() const {
    const bool is_named =
        name.suggests(Hint::price) || name.suggests(Hint::gross) || name.suggests(Hint::retail);
    if (!is_well_filled() || !is_mostly(field.amounts) || field.prices.examples().empty() ||
        (name.suggests(Hint::no_money) && !name.suggests(Hint::price)) ||
        (!is_named && (!is_mostly(field.with_cents) || name.suggests(Hint::tax)))) {
      return 0;
    }
    return 20 + bonus(Hint::price, 4) + bonus(Hint::gross, 4) + bonus(Hint::retail, 3) - bonus(Hint::net, 3) -
           bonus(Hint::sale, 5) - bonus(Hint::other_price, 10);
  }

  /// One number in ten has a right check digit by chance. A number that all records share is no article's.
  int as_gtin() const {
    return is_mostly(field.gtins) && (field.different > 1 || field.filled == 1)
               ? 1 + static_cast<int>(std::min<std::int64_t>(field.gtins, 1000))
               : 0;
  }

  int as_link() const { return tells_articles_apart(field.links) && !is_picture_link(field.sample) ? 1 : 0; }

  int as_title() const {
    const bool has_words = field.sample.find(' ') != std::string::npos;
    return tells_articles_apart(field.phrases) ? bonus(Hint::title, 2) + (has_words ? 1 : 0) : 0;
  }

  int as_stock() const {
    if (name.suggests(Hint::price)) {
      return 0;
    }
    const bool is_said =
        is_mostly(field.availabilities) && (name.suggests(Hint::stock) || truth_of(field.sample).empty());
    return is_said || (is_mostly(field.counts) && name.suggests(Hint::stock) && !name.suggests(Hint::code))
               ? 1
               : 0;
  }
};

std::string remark_on_price(const SourceFit& price) {
  const auto rate = price.field.prices.vat_rate_that_rounds();
  return rate                             ? fmt::format("looks net: adding {}% VAT gives round prices", *rate)
         : price.name.suggests(Hint::net) ? "looks net by its name, so VAT may have to be added"
         : price.name.suggests(Hint::other_price) ? "by its name, this is not the price that customers pay"
         : price.field.prices.look_like_cents("EUR", false) ? "these are high whole numbers, and may be cents"
                                                            : "";
}

}  // namespace

std::string FieldProposal::setting() const {
  return fmt::format("{} = {}{}{}", name_of(field), in_quotes(source), remark.empty() ? "" : "  # ", remark);
}

std::vector<std::string> id_candidates(const std::vector<SourceField>& fields, std::int64_t records) {
  std::multimap<int, std::string, std::greater<>> by_score;
  for (const SourceField& field : fields) {
    if (const int score = SourceFit{field, records}.as_id(); score > 0) {
      by_score.emplace(score, field.name);
    }
  }
  std::vector<std::string> names;
  for (const auto& [score, name] : by_score) {
    names.push_back(name);
  }
  return names;
}

std::vector<FieldProposal> propose_fields(const std::vector<SourceField>& fields, std::int64_t records,
                                          const std::vector<Field>& found) {
  constexpr auto scores =
      std::to_array<std::pair<Field, int (SourceFit::*)() const>>({{Field::id, &SourceFit::as_id},
                                                                   {Field::price, &SourceFit::as_price},
                                                                   {Field::gtin, &SourceFit::as_gtin},
                                                                   {Field::url, &SourceFit::as_link},
                                                                   {Field::title, &SourceFit::as_title},
                                                                   {Field::stock, &SourceFit::as_stock}});
  std::vector<SourceFit> unmapped;
  for (const SourceField& field : fields) {
    if (field.mapped_to.empty()) {
      unmapped.push_back({field, records});
    }
  }
  std::vector<FieldProposal> proposals;
  for (const auto& [field, score] : scores) {
    const auto best = std::ranges::max_element(unmapped, {}, score);
    if (std::ranges::count(found, field) == 0 && best != unmapped.end() && std::invoke(score, *best) > 0) {
      proposals.push_back({field, best->field.name,
                           field == Field::id      ? "if it stays the same for each article"
                           : field == Field::price ? remark_on_price(*best)
                                                   : ""});
    }
  }
  return proposals;
}

}  // namespace pricefeed
