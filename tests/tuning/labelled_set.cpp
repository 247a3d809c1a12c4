#include "labelled_set.hpp"

#include <algorithm>
#include <map>

#include <zlib.h>

#include "rules/match/title_matcher.hpp"
#include "settings/list_file.hpp"

namespace pricefeed::tuning {

namespace {

using Pairs = std::multimap<std::string, std::string, std::less<>>;

Pairs read_pairs(const std::filesystem::path& file, const std::string& column) {
  Pairs pairs;
  for (const ListRow& row : read_list(file, {{"offer_id"}, {column}}, {})) {
    pairs.emplace(row["offer_id"], row[column]);
  }
  return pairs;
}

std::vector<ListRow> read_articles(const std::filesystem::path& file) {
  return read_list(file, {{"id"}, {"title"}}, {{"brand"}, {"mpn"}, {"category"}});
}

Article article_in(const ListRow& row) {
  return {row["brand"], row["title"], row["mpn"]};
}

bool sends_codes(const std::string& merchant, Senders senders) {
  const std::vector<Bytef> bytes(merchant.begin(), merchant.end());
  return (crc32_z(0, bytes.data(), bytes.size()) % 10 < 6) == (senders == Senders::six_in_ten);
}

LabelledCandidate labelled(const Candidate& candidate, bool is_right) {
  LabelledCandidate result{{}, is_right, candidate.clues.takes_a_person()};
  std::ranges::transform(clue_table(), result.strengths.begin(), [&](const ClueMeaning& meaning) {
    return candidate.clues.strength_of(meaning.clue);
  });
  result.strengths.back() = 1;
  return result;
}

}  // namespace

std::vector<Part> rank_set(const std::filesystem::path& folder, Senders senders) {
  const BrandAliases aliases;
  TitleIndex products;
  for (const ListRow& row : read_articles(folder / "catalog.csv")) {
    products.add(row["id"], article_in(row), aliases, true);
  }
  products.seal();

  const Pairs truth = read_pairs(folder / "truth.csv", "product_id");
  const Pairs merchants =
      senders == Senders::none ? Pairs() : read_pairs(folder / "merchants.csv", "merchant");
  std::map<std::string, std::vector<std::string>, std::less<>> peers;
  TitleIndex missing;
  std::vector<ListRow> offers;
  for (const ListRow& row : read_articles(folder / "offers.csv")) {
    if (senders == Senders::none || !sends_codes(merchants.find(row["id"])->second, senders)) {
      offers.push_back(row);
    } else if (const auto product = truth.find(row["id"]); product != truth.end()) {
      peers[product->second].push_back(words_of(article_in(row), aliases));
    } else {
      missing.add("another shop", words_of(article_in(row), aliases), {});
    }
  }
  missing.seal();
  const SiteKnowledge site{
      [&](std::string_view product) {
        const std::vector<std::string>& titles = peers[std::string(product)];
        return Peers{{titles.begin(), titles.begin() + std::min<std::ptrdiff_t>(std::ssize(titles),
                                                                                TitleMatcher::most_peers)}};
      },
      &missing};

  constexpr float hopeless = -13;
  std::vector<Part> parts;
  TitleMatcher matcher(products, aliases);
  for (const ListRow& row : offers) {
    const auto known = std::ranges::find(parts, row["category"], &Part::category);
    Part& part = known != parts.end() ? *known : parts.emplace_back(Part{folder.filename(), row["category"]});
    const auto right = truth.equal_range(row["id"]);
    part.with_product += right.first != right.second ? 1 : 0;
    std::vector<LabelledCandidate>& candidates = part.offers.emplace_back();
    for (const Candidate& candidate : matcher.rank(article_in(row), site)) {
      if (candidate.clues.score() > hopeless) {
        candidates.push_back(labelled(
            candidate, std::any_of(right.first, right.second,
                                   [&](const auto& pair) { return pair.second == candidate.product; })));
      }
    }
  }
  return parts;
}

}  // namespace pricefeed::tuning
