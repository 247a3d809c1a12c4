#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "operate/review/review.hpp"

namespace pricefeed::cli {
namespace {

std::string suggestion_json(const Suggestion& one) {
  return JsonObject()
      .text("product_id", one.product.id)
      .text("title", one.product.title)
      .raw("confidence", fmt::format("{:.3f}", one.confidence))
      .text("evidence", one.evidence)
      .str();
}

/// `article` is the same number for the offers that are one article.
void print_offer_json(const Unmatched& item, std::int64_t article) {
  const auto& [shop, offer, why, was_pinned, suggestions, stamp] = item;
  JsonObject line;
  line.text("type", "offer").text("shop", shop).text("id", offer.id).text("title", offer.title);
  line.text("brand", offer.brand).text("gtin", offer.gtin).text("mpn", offer.mpn);
  line.text("why", why).flag("was_pinned", was_pinned).number("article", article);
  print_line(line.list("candidates", suggestions, suggestion_json).str());
}

void print_json(const Review& review, std::size_t most_offers) {
  for (std::int64_t article = 0; const ArticleOffers& offers : review.articles) {
    ++article;
    for (const Unmatched& item : std::span(offers).first(std::min(offers.size(), most_offers))) {
      print_offer_json(item, article);
      --most_offers;
    }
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

void print_article(const ArticleOffers& offers) {
  for (const Unmatched& one : offers) {
    print_line("{}  {}", paint(fmt::format("{} {}", one.shop, printable(one.offer.id)), Colour::bold),
               printable(one.offer.title));
  }
  const Unmatched& item = offers.front();
  print_wrapped(item.why, 4);
  for (const auto& [product, confidence, evidence] : item.suggestions) {
    print_line("    {:3}%  {}  {}", std::lround(100 * confidence),
               paint(printable(product.id), Colour::green), printable(product.title));
    print_wrapped(evidence, 10);
  }
  print_line();
}

void print_review(const Review& review, const Invocation& invocation) {
  std::size_t shown = 0;
  for (const ArticleOffers& offers : review.articles) {
    print_article(offers);
    shown += offers.size();
  }
  const std::string ignored = review.ignored > 0
                                  ? fmt::format(", beside {} that {} ignored", grouped(review.ignored),
                                                review.ignored == 1 ? "is" : "are")
                                  : "";
  print_line(review.unmatched == 0
                 ? fmt::format("No offer that is online lacks its product{}.", ignored)
                 : fmt::format("{} of {}{}. To decide on one: {}, or `match create` or `match ignore`", shown,
                               counted(review.unmatched, "unmatched offer"), ignored,
                               invocation.command("match pin SHOP OFFER PRODUCT")));
  if (review.unranked > 0) {
    print_line(
        "{} of them have not been ranked. The daemon ranks them in the background, and --all does so now.",
        grouped(review.unranked));
  }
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
                    {"--limit", &limit, "How many; 20 unless given, and all with --json"},
                    {"--all", &options.ranks_all, "Rank every offer now, however long that takes"}});

  auto [settings, store] = invocation.open_to_write(options.shop);
  options.limit = invocation.row_limit(limit, 20);
  options.ranks_all = options.ranks_all || (invocation.json && !limit);
  options.most_per_article = invocation.json ? options.limit : options.most_per_article;
  if (store.feeds().catalog().offers == 0 && !settings.site.grows_catalog()) {
    throw RequestError(
        "There are no products to match to. Under [catalog] in pricefeed.toml, name its url or set grow = "
        "true, and import.");
  }
  const Review review = review_offers(store, settings, options, system_now());
  invocation.json ? print_json(review, options.limit) : print_review(review, invocation);
  return Exit::fine;
}

}  // namespace pricefeed::cli
