#include "import/open_doubts.hpp"

#include <algorithm>

namespace pricefeed {

std::vector<std::string> source_fields_of(const OpenedFeed& feed, const FeedPass& pass,
                                          const std::vector<std::string>& known) {
  if (!pass.passed_over_any || std::ranges::includes(pass.names, known) ||
      feed.layout().format == Format::csv) {
    return pass.names;
  }
  Reader reader = feed.reader();
  const auto all_met = [&] {
    std::vector<std::string> both;
    std::ranges::set_union(pass.names, reader.names(), std::back_inserter(both));
    return both;
  };
  for (std::size_t count = 1;
       reader.next() != nullptr && (count % 256 != 0 || !std::ranges::includes(all_met(), known));) {
    ++count;
  }
  return all_met();
}

OpenDoubts open_doubts(const ImportJob& job, const OpenedFeed& feed, const FeedPass& pass,
                       const std::vector<std::string>& source_fields) {
  Store& store = job.store;
  const FeedState state = job.feed();
  std::optional<FeedPass> whole_pass;
  const Survey* survey = &pass.survey;
  const KnownDoubts known = store.feeds().doubts(state.key);
  const auto known_fields =
      state.offers > 0 ? store.feeds().source_fields(state.key) : std::vector<std::string>();
  const bool has_other_fields = source_fields != known_fields;
  const auto stands = [&](const Doubt& doubt) {
    return known.standing.contains(doubt.reason.topic) ||
           (known.standing.contains(KnownDoubts::unjudged) && !doubt.is_about_new_field);
  };
  const auto unjudged_with = [&](std::int64_t values) {
    std::vector<std::string> fields;
    for (const UnreadField& field : survey->fields) {
      if (!field.is_read && field.filled >= values && !field.name.empty() &&
          !known.judged_fields.contains(field.name)) {
        fields.push_back(field.name);
      }
    }
    return fields;
  };
  constexpr std::int64_t enough_values = 3;
  const auto unsettled = [&] {
    std::vector<Doubt> doubts =
        doubts_about({feed.shop().mapping, feed.shop().read, feed.layout(), feed.plan(), *survey,
                      pass.envelope, known_fields, job.now, feed.content().is_paged()});
    const std::vector<std::string> newly_filled = unjudged_with(enough_values);
    std::erase_if(doubts, [&](const Doubt& doubt) {
      const bool is_due =
          has_other_fields || stands(doubt) || std::ranges::count(newly_filled, doubt.field) > 0;
      return known.settled.contains(doubt.reason.topic) || (doubt.is_statistical && !is_due);
    });
    return doubts;
  };
  if (pass.passed_over_any &&
      (has_other_fields || !known.standing.empty() || !unjudged_with(1).empty() || !unsettled().empty())) {
    survey = &whole_pass.emplace(map_feed(feed, {}, {}, job.options)).survey;
  }
  OpenDoubts open{.newly_judged = unjudged_with(enough_values)};
  for (const Doubt& doubt : unsettled()) {
    (stands(doubt) ? open.standing : open.holding).push_back(doubt.reason);
  }
  return open;
}

void remember_doubts(Store& store, FeedKey key, const Report& report, const OpenDoubts& open) {
  KnownDoubts known = store.feeds().doubts(key);
  known.judged_fields.insert(open.newly_judged.begin(), open.newly_judged.end());
  known.standing.clear();
  for (const Reason& doubt : report.doubts) {
    known.standing.insert(doubt.topic);
  }
  for (const Reason& reason : report.waived) {
    if (reason.code == Code::reading_doubtful) {
      known.settled.insert(reason.topic);
    }
  }
  store.feeds().save_doubts(key, known);
}

}  // namespace pricefeed
