#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "inspect/review.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "model/request_error.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

void print_json(const Review& review) {
  for (const auto& [shop, offer, why, was_pinned, suggestions, stamp] : review.offers) {
    JsonObject line;
    line.text("type", "offer")
        .text("shop", shop)
        .text("id", offer.id)
        .text("title", offer.title)
        .text("brand", offer.brand);
    line.text("gtin", offer.gtin).text("mpn", offer.mpn).text("why", why).flag("was_pinned", was_pinned);
    print_line(line.list("candidates", suggestions,
                         [](const Suggestion& one) {
                           return JsonObject()
                               .text("product_id", one.product.id)
                               .text("title", one.product.title)
                               .raw("confidence", fmt::format("{:.3f}", one.confidence))
                               .text("evidence", one.evidence)
                               .str();
                         })
                   .str());
  }
  for (const auto& [example, shops] : review.missing) {
    print_line(JsonObject()
                   .text("type", "missing_gtin")
                   .text("gtin", example.gtin)
                   .text("title", example.title)
                   .list("shops", shops, json_string)
                   .str());
  }
}

void print_offer(const Unmatched& item) {
  print_line("{}  {}", paint(fmt::format("{} {}", item.shop, printable(item.offer.id)), Colour::bold),
             printable(item.offer.title));
  print_wrapped(item.why, 4);
  for (const auto& [product, confidence, evidence] : item.suggestions) {
    print_line("    {:3}%  {}  {}", std::lround(100 * confidence),
               paint(printable(product.id), Colour::green), printable(product.title));
    print_wrapped(evidence, 10);
  }
  print_line();
}

void print_review(const Review& review, const Invocation& invocation) {
  std::ranges::for_each(review.offers, print_offer);
  print_line(review.unmatched == 0 ? "No offer that is online lacks its product."
                                   : fmt::format("{} of {}. To decide on one: {}", review.offers.size(),
                                                 counted(review.unmatched, "unmatched offer"),
                                                 invocation.command("match pin SHOP OFFER PRODUCT")));
  if (!review.missing.empty()) {
    print_line("\nGTINs that several shops carry and the catalogue lacks");
    Table table({"GTIN", "TITLE", "SHOPS"});
    for (const auto& [example, shops] : review.missing) {
      table.add({{example.gtin}, {printable(example.title, 60)}, {listed(shops, 4)}});
    }
    table.print();
  }
}

}  // namespace

Exit match_review_command(Invocation& invocation) {
  ReviewOptions options;
  std::optional<std::int64_t> limit;
  invocation.parse({{"shop,--shop", &options.shop, "Only this shop's"},
                    {"--limit", &limit, "How many; 20 unless given, and all with --json"}});

  const Settings settings = invocation.load();
  Store store(settings.site.state_dir, Store::Access::read);
  if (!options.shop.empty()) {
    require_shop(store, settings, options.shop);
  }
  if (limit.value_or(1) < 1) {
    throw RequestError("--limit is 1 or more.");
  }
  options.limit = static_cast<std::size_t>(limit.value_or(invocation.json ? INT64_MAX : 20));
  const Review review = Reviewer().review(store, settings, options);
  if (!review.has_catalog) {
    throw RequestError(
        "There are no products to match to. Name your [catalog] in pricefeed.toml, and import it.");
  }
  invocation.json ? print_json(review) : print_review(review, invocation);
  return Exit::fine;
}

}  // namespace pricefeed::cli
