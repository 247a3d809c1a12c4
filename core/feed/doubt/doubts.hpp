#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "feed/doubt/survey.hpp"
#include "feed/read/envelope.hpp"
#include "feed/read/layout.hpp"
#include "model/report.hpp"

namespace pricefeed {

/// Something in a feed that is not understood, and could change a price, its currency or what is for sale.
struct Doubt {
  Reason reason;
  std::string field{};  ///< The source field that raises it, if one does.
  bool is_about_new_field = false;

  /// It rests on how most records look, and not on what any one says. A shop's range drifts from day to day,
  /// so such a doubt is raised only when its feed is new or has other fields.
  bool is_statistical = false;

  std::string advice{};  ///< The hint without its words on an approval.
};

/// All that is known of a feed, or of one of its parts, once it has been read.
struct ReadFeed {
  const MappingOptions& options;
  const ReadOptions& read;
  const Layout& layout;
  const Plan& plan;
  const Survey& survey;
  const Envelope& envelope;

  /// The source fields of the shop's last accepted file, sorted.
  const std::vector<std::string>& known_fields;
  /// The unread fields and the switches' values that earlier imports have judged.
  const std::set<std::string>& judged;
  Time now;
  bool is_paged = false;  ///< All its pages have been fetched and counted.

  /// Whether the shop is online, and its feed did not have this field then.
  bool is_new(std::string_view field) const;

  /// The name in the feed that a standard field is read from; empty when the feed has none.
  std::string source_of(Field field) const { return plan.name_in(layout, field); }
  /// Whether the shop's own settings say how to read that standard field. A source that was only picked from
  /// the console's list says nothing yet about its values.
  bool has_own_rule(Field field) const;

  std::string price_source() const { return plan.price_name_in(layout); }
};

/// Each doubt that the settings leave open.
std::vector<Doubt> doubts_about(const ReadFeed& feed);

/// What a file, page or sheet says about all its prices, outside its records.
struct PriceTerms {
  std::string currency{};
  std::optional<bool> include_vat{};
};
PriceTerms terms_stated_by(const ReadFeed& part);
std::string currency_stated_by(const ReadFeed& part);

/// How a switch's value is listed among what has been judged. With an empty value, it stands for the switch.
inline std::string switch_value_key(const std::string& source, const std::string& value) {
  return source + "=" + value;
}

/// False for a switch's dates and times, which are new every day.
inline bool is_worth_asking_about(const std::string& value) {
  return !value.empty() && (!is_digit(value.front()) || value.size() <= 4);
}

/// A line for each unread field that plainly holds the GTINs, links or availability that the offers lack.
std::vector<std::string> notes_on_unread_fields(const ReadFeed& feed);

// The kinds of doubt, each in a file of its own.
void add_price_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts);
void add_price_basis_doubts(const ReadFeed& feed, bool has_gross_field, std::vector<Doubt>& doubts);
void add_switch_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts);
void add_currency_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts);
void add_envelope_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts);

/// `advice` gives the operator a line of settings for each reading, and `remedies` the same for the console.
Doubt make_doubt(std::string_view kind, std::string_view subject, std::string what, std::string_view advice,
                 std::vector<Remedy> remedies);

/// Makes a doubt about a field. Its advice ends with the line that says the field does not matter.
Doubt doubt_about_field(std::string_view kind, const std::string& field, std::string what,
                        std::string_view advice, std::vector<Remedy> remedies);

/// A remedy that sets one key.
inline Remedy remedy_by(std::string words, const std::string& key, std::string toml) {
  return {std::move(words), {{key, std::move(toml)}}};
}
/// The remedy that says a field does not matter.
Remedy ignoring(const std::string& field);
/// The remedy that takes only the records whose source passes a test, such as `equals = "yes"`.
Remedy filtering(std::string words, const std::string& source, std::string_view test);

/// A feed's name or value, in quotes and fit for a message or a settings file.
std::string in_quotes(std::string_view text);

}  // namespace pricefeed
