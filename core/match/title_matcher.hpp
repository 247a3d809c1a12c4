#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "match/clues.hpp"

namespace pricefeed {

/// From this confidence on, `by_title = "accept"` publishes a match.
inline constexpr float confident = 0.8F;

struct Candidate {
  std::string_view product;
  Clues clues;
  float confidence =
      0;  ///< Its share beside the other candidates and no product; half that if it takes a person.
};

/// Finds products by an offer's words. Each thread has its own.
class TitleMatcher {
 public:
  TitleMatcher(const TitleIndex& index, const BrandAliases& aliases) : index_(index), aliases_(aliases) {}

  /// The best first, and valid until the next call. An offer that has a GTIN, which the catalogue must lack,
  /// gets only products that have none.
  std::span<const Candidate> rank(const Article& offer);

 private:
  static constexpr std::size_t most_candidates = 20;

  void note_rivals(std::size_t candidate);
  void note_fields(std::size_t candidate, TitleIndex::Filled filled);

  const TitleIndex& index_;
  const BrandAliases& aliases_;
  WeighedTitle offer_;
  std::string brand_;
  std::string mpn_;
  std::array<WeighedTitle, most_candidates> products_;
  std::vector<Alignment> alignments_;
  std::vector<Candidate> candidates_;
};

}  // namespace pricefeed
