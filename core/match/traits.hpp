#pragma once

#include <array>

#include "match/title.hpp"

namespace pricefeed {

// What plain words say about an article.

enum class Trait : std::uint8_t { colour, audience, garment_size, accessory };

/// The values of a trait that a title names.
struct TraitValues {
  std::string_view first_word;
  std::uint32_t all = 0;  ///< A bit for each value.

  bool contradict(const TraitValues& other) const {
    return all != 0 && other.all != 0 && (all & other.all) == 0;
  }
};

class Traits {
 public:
  explicit Traits(const Title& title);

  const TraitValues& operator[](Trait trait) const { return values_.at(static_cast<std::size_t>(trait)); }

 private:
  std::array<TraitValues, 4> values_{};
};

}  // namespace pricefeed
