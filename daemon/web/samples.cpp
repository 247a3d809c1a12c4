#include "inspect/history.hpp"
#include "text/wording.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

static PageData sample_of(const Visit& visit, const std::string& shop, const Sample& sample) {
  const Offer& offer = sample.after ? *sample.after : *sample.before;
  const auto price = [&](const std::optional<Offer>& one) {
    return one ? price_text(as_published(*one, visit.now)) : "";
  };
  std::vector<FieldChange> others = sample.before && sample.after
                                        ? changes_between(*sample.before, *sample.after)
                                        : std::vector<FieldChange>();
  std::erase_if(others, [](const FieldChange& change) {
    return change.field == "price" || change.field == "currency";
  });
  PageData row;
  row.text("id", offer.id)
      .text("link", shop != catalog_id ? offer_link(shop, offer.id)
                    : sample.before    ? product_link(offer.id)
                                       : "")
      .text("title", printable(offer.title, 120));
  row.flag("is_absurd", sample.is_withheld);
  return row.text("before", price(sample.before))
      .text("after", price(sample.after))
      .text("others", in_words(others));
}

PageList sample_groups_of(const Visit& visit, const std::string& shop, const Samples& samples) {
  PageList groups;
  const auto add = [&](std::string_view heading, const std::vector<Sample>& some, std::int64_t count,
                       std::string_view which) {
    if (!some.empty()) {
      groups.push_back(
          PageData()
              .text("heading", heading)
              .text("count", grouped(count))
              .text("which", count > std::ssize(some) ? fmt::format("{} {}", which, some.size()) : "")
              .list("samples", some, [&](const Sample& sample) { return sample_of(visit, shop, sample); }));
    }
  };
  add("Would change", samples.changed, samples.counts.changed, "The largest");
  add("Would go offline", samples.removed, samples.counts.removed, "The first");
  add("Would be added", samples.added, samples.counts.added, "The first");
  return groups;
}

}  // namespace pricefeed::web
