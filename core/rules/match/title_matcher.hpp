#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "model/match.hpp"
#include "rules/match/clues.hpp"

namespace pricefeed {

struct Candidate {
  std::string_view product;
  Clues clues;
  /// Its share beside the other candidates and no product; half that if it takes a person.
  float confidence = 0;
  TitleIndex::Row row = 0;
};

/// What the offers that codes or pins have matched to a product say about it. The offer's own shop is left
/// out.
struct Peers {
  std::vector<std::string_view> titles{};  ///< As `words_of` gives them.
  float price_factor = 1;  ///< How many times the offer's price is above the highest or below the lowest.
};

/// What the site's other offers can tell about one offer.
struct SiteKnowledge {
  /// The texts stay valid until `rank` is called again.
  std::function<Peers(std::string_view product)> peers_of{};

  /// The articles whose GTIN the catalogue lacks, each under the name of the shop that has it. Null for none.
  const TitleIndex* missing_articles = nullptr;
  std::string_view own_shop{};

  /// A product that is to count as absent from the catalogue.
  std::string_view hidden_product{};
};

/// Another shop's title, compared with the offer's.
struct Lookalike {
  /// It refers to `searchable_words`.
  Lookalike(const WeighedTitle& offer, std::string_view searchable_words, const TitleIndex& index);

  std::string_view words;
  Alignment::Characters in_offer;  ///< What the offer has in common with it.
  float likeness = 0;              ///< From 0 to 1: how much of each title the other has.
  float score = 0;                 ///< As if it were a product's title.
};

/// Finds products by an offer's words. Each thread has its own.
class TitleMatcher {
 public:
  static constexpr std::size_t most_peers = 12;

  TitleMatcher(const TitleIndex& index, const BrandAliases& aliases) : index_(index), aliases_(aliases) {}

  /// The best first, and valid until the next call. An offer that has a GTIN, which the catalogue must lack,
  /// gets only products that have none.
  std::span<const Candidate> rank(const Article& offer, const SiteKnowledge& site = {});

 private:
  static constexpr std::size_t most_candidates = 20;

  void note_rivals_and_fields(std::size_t candidate);
  void ask_the_site(const SiteKnowledge& site);
  void share_out_confidence(bool has_gtin);

  const TitleIndex& index_;
  const BrandAliases& aliases_;
  WeighedTitle offer_;
  std::string brand_;
  std::string mpn_;
  std::array<WeighedTitle, most_candidates> products_;
  std::vector<Alignment> alignments_;
  std::vector<Candidate> candidates_;
  std::vector<Lookalike> peers_;
  std::vector<Lookalike> missing_;
};

}  // namespace pricefeed
