#include "operate/onboard/check.hpp"

#include <algorithm>

#include "base/text/wording.hpp"
#include "feed/mapping/recognition.hpp"
#include "feed/read/feed_content.hpp"
#include "feed/read/reader.hpp"
#include "feed/read/source_field.hpp"
#include "feed/unpack/unpack.hpp"
#include "fetch/download.hpp"
#include "import/stages/kept_download.hpp"
#include "import/stages/opened_feed.hpp"
#include "operate/inspect/source_records.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t offers_shown = 5;

/// The standard fields that have a constant, or a source that the feed fills.
std::vector<Field> fields_found(const Check& check, const Reading& reading) {
  std::vector<Field> found;
  for (const ChosenRule& chosen : reading.rules) {
    const auto gives_it = [&](const SourceField& field) {
      return field.filled > 0 && (std::ranges::count(field.mapped_to, chosen.rule->name) > 0 ||
                                  std::ranges::count(chosen.sources, name_key(field.name), name_key) > 0);
    };
    const bool is_left_out = chosen.is_own && chosen.sources.empty();
    if (const auto field = field_named(chosen.rule->name);
        field && (is_left_out || std::ranges::any_of(check.fields, gives_it))) {
      found.push_back(*field == Field::availability ? Field::stock : *field);
    }
  }
  if (reading.essentials.id) {
    found.push_back(Field::id);
  }
  return found;
}

/// A Refusal ends it early, and is left for the import's own report to tell.
template <class Work>
void as_far_as_it_goes(const Work& work) {
  try {
    work();
  } catch (const Refusal&) {
    return;
  }
}

void survey(Check& check, const Download& fetched, const ShopSettings& shop, std::int64_t most_records) {
  const FeedContent content(fetched.feed->file, fetched.charset, shop.read, essentials_finder(shop.mapping));
  check.encoding = content.encoding();
  check.layout = content.layout();
  std::ranges::transform(content.sections(), std::back_inserter(check.parts), &FeedContent::Section::name);
  std::erase(check.parts, "");
  check.other_sheets = content.other_sheets();
  const Layout& layout = *check.layout;
  const Reading reading = recognise(shop.mapping, layout).reading;
  check.preset = reading.preset->name;
  const FeedNames names(layout.fields, layout.signs, layout.format, shop.mapping.country);
  for (const ChosenRule& chosen : reading.rules) {
    for (const std::string& source : chosen.sources) {
      names.has(source) ? check.sources[chosen.rule->name].push_back(source) : void();
    }
  }
  std::optional<Plan> plan;
  as_far_as_it_goes([&] { plan = make_plan(shop.mapping, layout); });

  const Selection selection = plan ? plan->selection(shop.mapping.country) : Selection{};
  as_far_as_it_goes([&] {
    Reader reader = content.reader(selection);
    count_fields(reader, layout, plan ? &*plan : nullptr, most_records, check.fields, check.surveyed);
  });
  if (!reading.essentials.id) {
    check.id_candidates = id_candidates(check.fields, check.surveyed);
  }
  std::vector<Field> found = fields_found(check, reading);
  if (shop.is_catalog()) {
    found.insert(found.end(), {Field::price, Field::stock, Field::url});
  }
  check.proposals = propose_fields(check.fields, check.surveyed, found);
}

}  // namespace

ShopSettings settings_to_check_with(const Settings& settings, const std::string& shop) {
  ShopSettings own = shop.empty() ? settings.site.defaults : *settings.at(shop);
  own.guards.has_catalog = own.guards.has_catalog && !shop.empty();
  return own;
}

std::optional<Download> newest_kept_feed(Store& store, const std::string& shop) {
  const FeedState feed = store.feeds().state_of(shop);
  const Verdict newest = store.feeds().verdict(feed.key).value_or(Verdict{});
  const bool has_fields = newest.report.outcome == Outcome::held ||
                          std::ranges::count(newest.report.reasons, Code::field_missing, &Reason::code) > 0;
  const AcceptedFile kept =
      feed.accepted && !has_fields ? *feed.accepted : AcceptedFile{newest.checksum, newest.charset};
  return kept_download(store.folder(), shop, kept.checksum, kept.charset);
}

Check survey_kept_file(Store& store, const ShopSettings& shop) {
  constexpr std::int64_t most_records = 2'000;
  Check check;
  if (const auto kept = newest_kept_feed(store, shop.id)) {
    check.size = kept->feed->size;
    as_far_as_it_goes([&] { survey(check, *kept, shop, most_records); });
  }
  return check;
}

Check check_feed(Store& store, const ShopSettings& shop, ImportOptions options, FeedToCheck feed,
                 const ShopSettings* earlier) {
  constexpr std::int64_t most_records = 20'000;
  Check check;
  options.dry_run = options.full = true;
  options.observe = [&](const Offer& offer) {
    if (check.first_offers.size() < offers_shown) {
      check.first_offers.push_back(offer);
    }
  };
  try {
    const bool is_from_source = std::holds_alternative<from::Source>(feed);
    const SpoolOptions spooling{scratch_folder(), shop.fetch.max_size, options.stop};
    Download fetched{};
    if (File* upload = std::get_if<File>(&feed)) {
      const std::int64_t size = upload->status().st_size;
      fetched.feed = unpack({std::move(*upload), size, ""}, spooling, shop.read.member);
    } else {
      fetched = is_from_source ? look_at(shop, spooling) : std::move(std::get<Download>(feed));
    }
    check.size = fetched.feed.value().size;
    as_far_as_it_goes([&] { survey(check, fetched, shop, most_records); });
    const File file = fetched.feed->file.duplicate();
    const std::string charset = fetched.charset;
    check.report = run_import(store, shop, {from::Fetched{std::move(fetched), is_from_source}}, options);
    WantedRecords first{{}, 0, "", check.first_offers.size()};
    std::ranges::transform(check.first_offers, std::back_inserter(first.ids), &Offer::id);
    if (earlier != nullptr && !first.ids.empty()) {
      std::ranges::transform(find_in_file({store, *earlier, file, charset, {}}, first),
                             std::back_inserter(check.earlier_offers), &SourceRecord::offer);
    }
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    check.report = report_of_failure(shop.id, options.clock(), error);
  }
  return check;
}

std::string record_of(const Layout& layout) {
  std::vector<std::string> steps = layout.record_path;
  steps.insert(steps.end(), layout.variant_path.begin(), layout.variant_path.end());
  std::erase(steps, "");
  return fmt::format("{}", fmt::join(steps, layout.format == Format::xml ? "/" : "."));
}

std::string format_of(const Check& check) {
  const Layout& layout = *check.layout;
  if (layout.is_sheet) {
    return "workbook, " + listed(check.parts, 4) +
           (check.other_sheets.empty() ? "" : "; not read: " + listed(check.other_sheets, 4));
  }
  std::vector<std::string> parts{std::string(name_of(layout.format)), check.encoding, byte_size(check.size)};
  if (layout.format == Format::csv) {
    parts.push_back(layout.delimiter == '\t' ? "separated by tabs"
                                             : fmt::format("separated by \"{}\"", layout.delimiter));
  } else if (!record_of(layout).empty()) {
    parts.push_back("record " + record_of(layout));
  }
  return listed(parts) + (check.parts.empty() ? "" : "; from " + listed(check.parts, 4));
}

std::string verdict_of(const Report& report, bool as_shop) {
  const Counts& counts = report.counts;
  if (report.outcome == Outcome::failed) {
    return "It cannot be checked.";
  }
  if (is_accepted(report.outcome) && !as_shop) {
    return fmt::format("It can be imported: {}, {} skipped{}.", counted(counts.offers, "offer"),
                       grouped(counts.skipped),
                       counts.filtered > 0 ? fmt::format(", {} filtered out", grouped(counts.filtered)) : "");
  }
  const std::string summary = summary_of(report);
  return fmt::format("It would be {}{}.", name_of(report.outcome),
                     summary.empty() ? "" : ", with " + summary);
}

}  // namespace pricefeed
