#pragma once

#include <string>
#include <vector>

#include "feed/mapping/field.hpp"
#include "operate/onboard/field_census.hpp"

namespace pricefeed {

/// A source whose values fit a standard field that the feed seems to lack.
struct FieldProposal {
  Field field;
  std::string source;
  std::string remark{};

  /// The proposal as a line under `[fields]`.
  std::string setting() const;
};

/// The fields that are filled and differ in all of these `records`, the fittest to be the id first.
std::vector<std::string> id_candidates(const std::vector<SourceField>& fields, std::int64_t records);

/// For each of id, price, GTIN, link, title and stock that is not among `found`, the best source if any fits.
std::vector<FieldProposal> propose_fields(const std::vector<SourceField>& fields, std::int64_t records,
                                          const std::vector<Field>& found);

}  // namespace pricefeed
