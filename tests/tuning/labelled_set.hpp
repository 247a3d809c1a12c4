#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "rules/match/clue_table.hpp"

namespace pricefeed::tuning {

/// A number for each clue, and last for the prior.
using Vector = std::array<float, static_cast<std::size_t>(Clue::count) + 1>;

struct LabelledCandidate {
  Vector strengths{};
  bool is_right = false;
  bool takes_a_person = false;
};

/// The offers of a set, or of one of its categories, each with its candidates.
struct Part {
  std::string set;
  std::string category;
  std::vector<std::vector<LabelledCandidate>> offers{};
  int with_product = 0;  ///< How many of the offers have a right product.
};

/// Who sends codes, in a set that says which merchant has each offer.
enum class Senders : std::uint8_t { none, six_in_ten, the_other_four };

/// Ranks the offers in a folder as the program does. The offers of the senders teach, and are not ranked.
/// CONTRIBUTING.md describes the files.
std::vector<Part> rank_set(const std::filesystem::path& folder, Senders senders);

}  // namespace pricefeed::tuning
