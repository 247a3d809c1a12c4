#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "rules/match/likeness.hpp"

namespace pricefeed {

/// The titles of all shops, among which products are found without a catalogue. Threads may share it once it
/// is sealed.
class TitlePool {
 public:
  using Row = TitleIndex::Row;

  /// Another shop's title that is like a row's.
  struct Neighbour {
    Row row;
    float score;  ///< The logarithm of the odds that they are one article.
  };

  /// Compares one pair of rows after another. Each thread has its own.
  class Comparer {
   public:
    explicit Comparer(const TitlePool& pool) : pool_(pool) {}

    /// These two give the same in either order.
    Likeness likeness(Row one, Row other);
    std::string_view hard_limit(Row one, Row other);

    float score(Row one, Row other);

    /// The titles of other shops that share most with the row's, whatever limit lies between them.
    std::vector<Row> candidates(Row row);

    /// The candidates that have a chance, and that no hard limit keeps away.
    std::vector<Neighbour> neighbours(Row row);

   private:
    /// The lower row comes first.
    std::pair<const ClaimedTitle&, const ClaimedTitle&> load(Row one, Row other);

    const TitlePool& pool_;
    std::array<ClaimedTitle, 2> titles_;
    std::array<Row, 2> loaded_{UINT32_MAX, UINT32_MAX};
  };

  TitlePool();

  /// `words` and `brand` are as `words_of` and `brand_word` give them. Equal scores are settled by the order
  /// of the rows, so that must not depend on the order in which the shops came.
  void add(std::string_view words, std::string_view brand, const Claim& claim);
  void add_brand(std::string words) { titles_.add_brand(std::move(words)); }
  void seal();

  Row size() const { return static_cast<Row>(claims_.size()); }
  const Claim& claim(Row row) const { return claims_[row]; }

  Likeness::Signs weights{};

 private:
  TitleIndex titles_;
  std::vector<Claim> claims_;
  std::optional<TellingWords> telling_words_;
};

}  // namespace pricefeed
