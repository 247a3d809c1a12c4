#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/memory/hash.hpp"
#include "base/os/interrupted.hpp"
#include "base/text/wording.hpp"
#include "base/time/time.hpp"
#include "model/codes.hpp"

namespace pricefeed {

using RunId = std::int64_t;

/// How much of a feed an import speaks for.
enum class Extent : std::uint8_t {
  whole,  ///< What it does not have is removed.
  delta,  ///< What it does not mention stays as it is.
};

/// A spot in a feed. Lines and columns count from 1, columns in characters; 0 is unknown.
struct Place {
  std::int64_t line = 0;
  std::int64_t column = 0;
  std::string excerpt{};
  std::string part{};  ///< The file, page or sheet, in a feed that has such parts.
};

/// "line 5", or "line 5 of page 3"
std::string line_in_words(std::int64_t line, std::string_view part);

/// A change of a shop's settings that would settle a doubt.
struct Remedy {
  std::string words;  ///< What the operator says by choosing it.
  /// New values as TOML, by key. For `filter` and `feed.ignore` it is a list of what to add.
  std::map<std::string, std::string> settings;
};

/// Why an import was not accepted.
struct Reason {
  Code code;
  std::string what;  ///< What is wrong and how to mend it, in words that a shop may read.
  Place place{};
  double percent = 0;  ///< What a guard measured; more is worse.
  std::string hint{};  ///< What the operator can do instead.
  /// Tells reasons with one code apart. A doubt keeps its topic from one import to the next.
  std::string topic{};
  std::vector<Remedy> remedies{};

  /// The text for the operator, who also gets the hint.
  std::string message() const { return hint.empty() ? what : what + " " + hint; }
};

/// Makes a reason that has its code's hint for the operator.
Reason make_reason(Code code, std::string what, Place place = {}, double percent = 0);

/// Covers every reason with that code.
inline Reason at_its_worst(Code code) {
  return {code, "", {}, 1e300};
}

/// Whether one of `others` has the same code and topic, and is at least as bad.
bool is_covered_by(const Reason& reason, std::span<const Reason> others);

/// Covers every reason that there can be.
std::vector<Reason> every_reason();

/// The text for a shop, which gets no hint. Of a failure that is the site's own, it learns only the kind.
std::string told_to_shop(const Reason& reason);

/// Ends an import early, as rejected or failed.
class Refusal : public std::exception {
 public:
  Refusal(Code code, std::string message, Place place = {})
      : reason(make_reason(code, std::move(message), std::move(place))) {}
  /// Says what is wrong, and then how the table of codes says to mend it.
  template <class... Values>
  static Refusal with_fix(Code code, fmt::format_string<const Values&...> format, const Values&... values) {
    return {code, fmt::format("{} {}", fmt::format(format, values...), info_of(code).fix)};
  }

  Refusal at(Place place) const { return {reason.code, reason.what, std::move(place)}; }

  /// The same refusal, said of that file, page or sheet, unless the name is empty.
  Refusal in_part(const std::string& part) const;

  const char* what() const noexcept override { return reason.what.c_str(); }

  Reason reason;
  Seconds retry_after{0};  ///< How long the server asked to be left alone.
};

struct Example {
  std::int64_t line = 0;
  std::string id;
  std::string value;
  std::string part{};
};

struct Warning {
  Code code;
  std::int64_t count = 0;
  std::vector<Example> examples{};
};

/// Counts a fault, and keeps it as an example if it is among the first of its kind.
void add_warning(std::vector<Warning>& warnings, Code code, std::int64_t line, std::string_view id,
                 std::string_view value, std::string_view part = "");

/// Adds the counts and examples of other warnings.
void add_warnings(std::vector<Warning>& warnings, const std::vector<Warning>& others);

struct Counts {
  std::int64_t offers = 0;  ///< Usable records in the feed.
  std::int64_t added = 0;
  std::int64_t changed = 0;
  std::int64_t removed = 0;
  std::int64_t skipped = 0;
  std::int64_t matched = 0;
  std::int64_t unmatched = 0;
  std::int64_t filtered = 0;  ///< Records that a condition turned away.
};

struct Report {
  std::string shop;
  std::optional<RunId> run{};  ///< Nothing when the import was not recorded, as a dry run is not.
  Time time{};
  Outcome outcome = Outcome::failed;
  std::vector<Reason> reasons{};
  std::vector<Reason> waived{};      ///< What would have held it without an approval.
  std::vector<Reason> doubts{};      ///< These do not hold it, because the shop was online with them before.
  std::vector<std::string> notes{};  ///< About the offers as a whole.
  std::vector<Warning> warnings{};
  Counts counts{};
  std::vector<std::string> new_fields{};  ///< Source fields, against the last accepted import.
  std::vector<std::string> vanished_fields{};
  Seconds retry_after{0};
  Hash changes = 0;  ///< The same for two imports that would make the same changes. 0 is unknown.
};

/// What an approval of this import would accept: what holds it, or else its doubts.
const std::vector<Reason>& to_approve(const Report& report);

/// "390 offers: 4 changed, 610 removed, 19 unmatched". Empty when the file was not read.
std::string summary_of(const Report& report);

/// "size_shrunk, offers_removed"
std::string codes_of(const std::vector<Reason>& reasons);

/// The report of an import that ended for this one reason.
Report refused(std::string shop, Time time, const Refusal& refusal);

}  // namespace pricefeed
