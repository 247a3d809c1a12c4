#include "rules/match/resolve_match.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "rules/match/product_index.hpp"

namespace pricefeed {
namespace {

TEST_CASE("a pin wins over the codes, and the codes over the title, but never a forbidden product") {
  using enum MatchKind;
  const Decision pinned{"A", "pinned", true};
  const Decision lapsed{.offer = "A", .product = "pinned", .is_pin = true, .lapse = "gone"};
  const auto resolved = [](const std::vector<Decision>& decisions, Match by_codes, bool fits = true) {
    const Match match = resolve_match(
        decisions, [&](const Decision&) { return fits; }, by_codes, "titled");
    return std::pair(match.kind, std::string(match.product));
  };
  const auto match = [](MatchKind kind, const char* product = "") {
    return std::pair(kind, std::string(product));
  };
  CHECK(resolved({pinned}, {gtin, "coded"}) == match(pin, "pinned"));
  CHECK(resolved({pinned}, {gtin, "coded"}, false) == match(gtin, "coded"));
  CHECK(resolved({}, {mpn, "coded"}) == match(mpn, "coded"));
  CHECK(resolved({}, {not_in_catalog, ""}) == match(title, "titled"));
  CHECK(resolved({}, {ambiguous_gtin, ""}) == match(ambiguous_gtin));
  CHECK(resolved({{"A", "coded"}}, {gtin, "coded"}) == match(forbidden));
  CHECK(resolved({{"A", "titled"}}, {no_key, ""}) == match(no_key));
  CHECK(resolved({lapsed}, {no_key, ""}) == match(no_key));
}

TEST_CASE("codes match only when they name one product") {
  using enum MatchKind;
  ProductIndex products;
  for (const auto& [key, product] :
       {std::pair{1, "P"}, {-1, "P"}, {2, "Q"}, {2, "R"}, {-2, "Q"}, {-3, "Q"}, {-3, "R"}}) {
    products.add(key, product);
  }
  products.seal();
  CHECK(products.match({1, -1}) == Match{gtin_and_mpn, "P"});
  CHECK(products.match({0, -2}) == Match{mpn, "Q"});
  CHECK(products.match({2, 0}).kind == ambiguous_gtin);
  CHECK(products.match({0, -3}).kind == ambiguous_mpn);
  CHECK(products.match({1, -2}).kind == keys_disagree);
  CHECK(products.match({9, 0}).kind == not_in_catalog);
  CHECK(products.match({}).kind == no_key);
}

}  // namespace

}  // namespace pricefeed
