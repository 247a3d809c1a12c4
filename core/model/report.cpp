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
  return info.mender == Mender::site && info.outcome == Outcome::failed
             ? std::string(info.meaning) + " That is for the site's operator to mend."
             : reason.what;
}

void add_warning(std::vector<Warning>& warnings, Code code, std::int64_t line, std::string_view id,
                 std::string_view value) {
  constexpr std::size_t most_examples = 5;
  auto warning = std::ranges::lower_bound(warnings, code, {}, &Warning::code);
  if (warning == warnings.end() || warning->code != code) {
    warning = warnings.insert(warning, {code});
  }
  ++warning->count;
  if (warning->examples.size() < most_examples) {
    warning->examples.push_back({line, printable(id), printable(value)});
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
  names.reserve(reasons.size());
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
