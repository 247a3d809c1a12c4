#pragma once

#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// What `accept` would do with the sample at one threshold.
struct AuditRow {
  std::int64_t percent = 0;
  std::int64_t right = 0;
  std::int64_t wrong = 0;
  std::int64_t wrong_without_product = 0;  ///< Accepted although the right product was hidden.
};

struct AuditMistake {
  std::string shop;
  Offer offer;
  Offer found;
  Offer right;
  float confidence = 0;
};

struct Audit {
  std::int64_t matched_by_code = 0;
  std::int64_t sample = 0;
  std::vector<AuditRow> rows{};
  std::vector<AuditMistake> mistakes{};  ///< The surest few.
};

/// Hides the codes of a sample of the offers that codes have matched, and matches them by title. Nothing of
/// an offer's own shop teaches. An empty `shop` stands for all. The same site gives the same sample.
Audit audit_titles(Store& store, const std::string& shop, std::size_t sample,
                   const std::set<std::int64_t>& percents, Time now);

}  // namespace pricefeed
