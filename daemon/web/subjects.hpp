#pragma once

#include "web/visit.hpp"

// Every form of an action carries a stamp for each thing that its page showed. The action is refused when one
// of them has changed since.
namespace pricefeed::web {

/// An offer, a product of the shop `catalog`, or with an empty id the shop itself.
struct Subject {
  std::string shop;
  std::string id{};
  /// Then its prices count too: an offer's, or all of a shop's. For a product, all its values do.
  bool is_strict = false;

  bool operator==(const Subject&) const = default;
  bool is_offer() const { return shop != catalog_id && !id.empty(); }
};

/// Make it before reading what the page shows, so that no stamp is newer than the page.
class Stamper {
 public:
  explicit Stamper(Visit& visit) : visit_(visit), last_override_(visit.store().overrides().last_number()) {}

  /// The value of a form's field `shown`. `as_shown` is the offer or product, if the page has read it
  /// earlier.
  std::string operator()(const Subject& subject, const Offer* as_shown = nullptr) const;

 private:
  Visit& visit_;
  std::int64_t last_override_;
};

/// The stamps that the request carries, and what they are of.
std::vector<std::string> stamps_in(const Visit& visit);
std::vector<Subject> subjects_in(const Visit& visit);
/// Those that are offers. The one that the request names comes first.
std::vector<Subject> offers_in(const Visit& visit);

/// Throws a RequestError that says who has changed what, if one of the request's stamps is out of date.
void refuse_if_stale(Visit& visit);

/// `acme A1 "Kettle", bolt 7 and cato K-2`
std::string offers_in_words(Visit& visit);

}  // namespace pricefeed::web
