#pragma once

#include "match/title.hpp"

namespace pricefeed {

struct Colours {
  std::string_view first_word;
  std::uint32_t all = 0;  ///< A bit for each colour.
};

/// The plain colours that a title names in English, Dutch, German, French, Spanish or Italian.
Colours colours_in(const Title& title);

}  // namespace pricefeed
