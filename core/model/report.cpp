#include "model/report.hpp"

#include <algorithm>

#include "model/offer.hpp"

namespace pricefeed {

Reason make_reason(Code code, std::string what, Place place, double percent) {
  return {code, std::move(what), std::move(place), percent, std::string(info_of(code).hint)};
}

bool is_covered_by(const Reason& reason, std::span<const Reason> others) {
  return std::ranges::any_of(others, [&](const Reason& other) {
    return other.code == reason.code && other.percent >= reason.percent &&
           (other.topic.empty() || other.topic == reason.topic);
  });
}

std::vector<Reason> every_reason() {
  std::vector<Reason> reasons;
  std::ranges::transform(all_codes(), std::back_inserter(reasons),
                         [](const CodeInfo& info) { return at_its_worst(info.code); });
  return reasons;
}

std::string told_to_shop(const Reason& reason) {
  const CodeInfo& info = info_of(reason.code);
  return reason.code == Code::xpath_invalid
             ? "The site's settings for this feed are wrong. That is for the site's operator to mend."
         : info.mender == WhoMends::site && info.outcome == Outcome::failed
             ? std::string(info.meaning) + " That is for the site's operator to mend."
             : reason.what;
}

std::string line_in_words(std::int64_t line, std::string_view part) {
  return line == 0 ? std::string(part) : fmt::format("line {}{}{}", line, part.empty() ? "" : " of ", part);
}

Refusal Refusal::in_part(const std::string& part) const {
  Refusal named = *this;
  if (!part.empty()) {
    named.reason.what = fmt::format("In {}: {}", part, reason.what);
    named.reason.place.part = reason.place.part.empty() ? part : part + ", " + reason.place.part;
  }
  return named;
}

namespace {

constexpr std::size_t most_examples = 5;

Warning& warning_with(Code code, std::vector<Warning>& warnings) {
  const auto warning = std::ranges::lower_bound(warnings, code, {}, &Warning::code);
  return warning != warnings.end() && warning->code == code ? *warning : *warnings.insert(warning, {code});
}

}  // namespace

void add_warning(std::vector<Warning>& warnings, Code code, std::int64_t line, std::string_view id,
                 std::string_view value, std::string_view part) {
  Warning& warning = warning_with(code, warnings);
  ++warning.count;
  if (warning.examples.size() < most_examples) {
    warning.examples.push_back({line, printable(id), printable(value), std::string(part)});
  }
}

void add_warnings(std::vector<Warning>& warnings, const std::vector<Warning>& others) {
  for (const Warning& other : others) {
    Warning& warning = warning_with(other.code, warnings);
    warning.count += other.count;
    warning.examples.insert(warning.examples.end(), other.examples.begin(), other.examples.end());
    warning.examples.resize(std::min(warning.examples.size(), most_examples));
  }
}

const std::vector<Reason>& to_approve(const Report& report) {
  return report.outcome == Outcome::held ? report.reasons : report.doubts;
}

std::string summary_of(const Report& report) {
  if (report.outcome == Outcome::rejected || report.outcome == Outcome::failed) {
    return "";
  }
  const Counts& counts = report.counts;
  std::vector<std::string> parts;
  for (const auto& [count, what] : {std::pair{counts.added, " added"},
                                    {counts.changed, " changed"},
                                    {counts.removed, " removed"},
                                    {counts.skipped, " skipped"},
                                    {counts.filtered, " filtered out"},
                                    {counts.matched > 0 ? counts.unmatched : 0, " unmatched"}}) {
    if (count > 0) {
      parts.push_back(grouped(count) + what);
    }
  }
  return counted(counts.offers, report.shop == catalog_id ? "product" : "offer") +
         (parts.empty() ? "" : ": ") + listed(parts);
}

std::string codes_of(const std::vector<Reason>& reasons) {
  std::vector<std::string> names;
  for (const Reason& reason : reasons) {
    if (std::ranges::count(names, name_of(reason.code)) == 0) {
      names.emplace_back(name_of(reason.code));
    }
  }
  return listed(names);
}

Report refused(std::string shop, Time time, const Refusal& refusal) {
  return {.shop = std::move(shop),
          .time = time,
          .outcome = info_of(refusal.reason.code).outcome.value(),
          .reasons = {refusal.reason},
          .retry_after = refusal.retry_after};
}

}  // namespace pricefeed
