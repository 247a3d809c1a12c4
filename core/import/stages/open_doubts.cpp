#include "import/stages/open_doubts.hpp"

#include <algorithm>

#include "base/os/build_info.hpp"
#include "import/stages/delivery_doubts.hpp"

namespace pricefeed {

namespace {

/// It reads those records anew, so that the notes do not depend on which records the import has passed over.
std::vector<std::string> notes_on_first_records(const OpenedFeed& feed, Time now) {
  if (feed.shop().read.is_pushed || feed.shop().is_catalog()) {
    return {};
  }
  std::int64_t left = UnreadField::most_tried;
  ImportOptions on_one_thread;
  on_one_thread.threads = 1;
  const FeedPass start =
      map_feed(feed, {}, {.take_mapped = [&](auto&) { return --left > 0; }}, on_one_thread);
  return notes_on_unread_fields(whole_of(feed, start, {}, now));
}

void add_switch_values(const Plan& plan, const Survey& survey, std::vector<std::string>& keys) {
  for (std::size_t number = 0; number < plan.switches.size(); ++number) {
    const std::string& source = plan.sources[plan.switches[number]];
    keys.push_back(switch_value_key(source, ""));
    for (const auto& [value, is_taken] : survey.switch_values[number]) {
      if (is_worth_asking_about(value)) {
        keys.push_back(switch_value_key(source, value));
      }
    }
  }
}

}  // namespace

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
  const FeedPass* judged_pass = &pass;
  const KnownDoubts known = store.feeds().doubts(state.key);
  const FeedHistory history{
      state.offers > 0 ? store.feeds().source_fields(state.key) : std::vector<std::string>(),
      known.judged_fields};
  const bool has_other_fields = source_fields != history.fields;
  const auto stands = [&](const Doubt& doubt) {
    return known.standing.contains(doubt.reason.topic) ||
           (known.standing.contains(KnownDoubts::unjudged) && !doubt.is_about_new_field);
  };
  const auto unjudged_with = [&](std::int64_t values) {
    std::vector<std::string> fields;
    for (const UnreadField& field : judged_pass->survey.fields) {
      if (!field.is_read && field.filled >= values && !field.name.empty() &&
          !known.judged_fields.contains(field.name)) {
        fields.push_back(field.name);
      }
    }
    return fields;
  };
  constexpr std::int64_t enough_values = 3;
  const auto unsettled = [&] {
    std::vector<Doubt> doubts = doubts_about_delivery(feed, *judged_pass, history, job.now);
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
    judged_pass = &whole_pass.emplace(map_feed(feed, {}, {}, job.options));
  }
  OpenDoubts open{.newly_judged = unjudged_with(enough_values),
                  .notes = notes_on_first_records(feed, job.now)};
  add_switch_values(feed.plan(), judged_pass->survey, open.newly_judged);
  for (const Doubt& doubt : unsettled()) {
    (stands(doubt) ? open.standing : open.holding).push_back(doubt.reason);
  }
  return open;
}

void remember_doubts(Store& store, FeedKey key, const Report& report, const OpenDoubts& open) {
  KnownDoubts known = store.feeds().doubts(key);
  known.judged_fields.insert(open.newly_judged.begin(), open.newly_judged.end());
  known.read_by = {std::string(build_info::source_digest())};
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
