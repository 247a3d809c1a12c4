#include "operate/check.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "fetch/download.hpp"
#include "fetch/unpack.hpp"
#include "fetch/url.hpp"
#include "import/import.hpp"
#include "import/opened_feed.hpp"
#include "mapping/recognition.hpp"
#include "model/gtin.hpp"
#include "model/wording.hpp"
#include "read/source.hpp"
#include "store/feed_folder.hpp"

namespace pricefeed {
namespace {

constexpr std::int64_t most_surveyed = 20'000;
constexpr std::size_t most_fields = 500;
constexpr std::size_t offers_shown = 5;

/// Counts how the first records fill each field, and learns what it is mapped to by watching the plan at
/// work.
class Survey {
 public:
  Survey(Check& check, const Plan* plan) : check_(check), plan_(plan) {}

  void add(Reader& reader, const Record& record) {
    ++check_.surveyed;
    reader.for_each_field([&](std::string_view name, std::string_view text) {
      auto known = tallies_.find(name);
      if (known == tallies_.end() && tallies_.size() < most_fields) {
        known = tallies_.emplace(name, Tally{check_.fields.size()}).first;
        check_.fields.push_back({std::string(name)});
      }
      if (known != tallies_.end()) {
        count(known->second, trim(text), record);
      }
    });
  }

 private:
  struct Tally {
    std::size_t position;
    std::int64_t last_record = 0;
    std::int64_t values_seen = 0;
    std::unordered_set<Hash> values{};
  };

  void count(Tally& tally, std::string_view value, const Record& record) {
    SourceField& field = check_.fields[tally.position];
    if (value.empty()) {
      return;
    }
    const bool repeats = std::exchange(tally.last_record, check_.surveyed) == check_.surveyed;
    field.filled += repeats ? 0 : 1;
    field.is_unique = field.is_unique && !repeats && tally.values.insert(hash_of(value)).second;
    field.sample = field.sample.empty() ? value : field.sample;
    if (plan_ != nullptr && ++tally.values_seen <= 100) {
      note_mapping(field, value, record);
    }
  }

  // The reader hands out views of one text, so the same address is the same field, whatever XPath led there.
  void note_mapping(SourceField& field, std::string_view value, const Record& record) const {
    const auto is_named = [&](const std::string& source) { return name_key(source) == name_key(field.name); };
    const auto source_of = std::ranges::find_if(plan_->sources, is_named) - plan_->sources.begin();
    const bool is_only_tested =
        source_of < std::ssize(plan_->sources) &&
        std::ranges::none_of(plan_->rules, [&](const BoundRule& bound) {
          return std::ranges::count(bound.sources, static_cast<std::size_t>(source_of)) > 0;
        });
    if (is_only_tested && field.mapped_to.empty()) {
      field.mapped_to.emplace_back("(conditions)");
    }
    for (const BoundRule& bound : plan_->rules) {
      for (const std::size_t source : bound.sources) {
        const bool is_it = name_key(plan_->sources[source]) == name_key(field.name) ||
                           std::ranges::any_of(record.values[source], [&](std::string_view one) {
                             return one.data() == value.data();
                           });
        if (is_it && std::ranges::count(field.mapped_to, bound.rule->name) == 0) {
          field.mapped_to.push_back(bound.rule->name);
        }
      }
    }
  }

  Check& check_;
  const Plan* plan_;
  std::map<std::string, Tally, std::less<>> tallies_;
};

/// An id must outlive changes to the article, so codes go before links, and links before names.
int fitness_as_id(const SourceField& field) {
  const std::string key = name_key(field.name);
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return key.find(word) != std::string::npos; });
  };
  if (mentions(
          {"price", "prijs", "preis", "cost", "stock", "voorraad", "desc", "date", "time", "image", "img"})) {
    return 0;
  }
  if (key.ends_with("id") || mentions({"sku", "code", "nummer", "number", "artnr", "ref"})) {
    return 5;
  }
  return Gtin::parse(field.sample)                     ? 4
         : is_url(field.sample)                        ? 2
         : field.sample.find(' ') == std::string::npos ? 3
                                                       : 1;
}

std::vector<std::string> id_candidates(const Check& check) {
  std::vector<SourceField> fit;
  std::ranges::copy_if(check.fields, std::back_inserter(fit), [&](const SourceField& field) {
    return field.is_unique && field.filled == check.surveyed && fitness_as_id(field) > 0;
  });
  std::ranges::stable_sort(fit, std::greater(), fitness_as_id);
  std::vector<std::string> names;
  std::ranges::transform(fit, std::back_inserter(names), &SourceField::name);
  return names;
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

void survey(Check& check, const Download& fetched, const ShopSettings& shop) {
  const FeedText text(fetched.feed->file, shop.read.encoding, fetched.charset);
  check.encoding = text.encoding();
  check.layout = detect_layout(text, shop.read, essentials_finder(shop.mapping));
  const Layout& layout = *check.layout;
  const Reading reading =
      recognise(shop.mapping, FeedNames(layout.fields, layout.signs, layout.format, shop.mapping.country))
          .reading;
  check.preset = reading.preset->name;
  std::optional<Plan> plan;
  as_far_as_it_goes([&] { plan = make_plan(shop.mapping, layout); });

  const Selection selection{plan ? plan->sources : std::vector<std::string>(), shop.mapping.country};
  Survey tally(check, plan ? &*plan : nullptr);
  as_far_as_it_goes([&] {
    const auto reader = open_reader(text, layout, selection);
    for (const Record* record = nullptr;
         check.surveyed < most_surveyed && (record = reader->next()) != nullptr;) {
      tally.add(*reader, *record);
    }
  });
  if (!reading.essentials.id) {
    check.id_candidates = id_candidates(check);
  }
}

}  // namespace

ShopSettings settings_to_check_with(const Settings& settings, const std::string& shop) {
  ShopSettings own = shop.empty() ? settings.site.defaults : *settings.at(shop);
  own.guards.has_catalog = own.guards.has_catalog && !shop.empty();
  return own;
}

Check survey_kept_file(Store& store, const ShopSettings& shop) {
  const FeedState feed = store.feeds().find(shop.id).value_or(FeedState{});
  const Verdict newest = store.feeds().verdict(feed.key).value_or(Verdict{});
  const AcceptedFile kept = feed.accepted.value_or(AcceptedFile{newest.checksum, newest.charset});
  Check check;
  if (auto file = kept.checksum.empty() ? std::nullopt
                                        : FeedFolder::open_kept(store.folder(), shop.id, kept.checksum)) {
    check.size = file->status().st_size;
    as_far_as_it_goes([&] {
      survey(check, {FeedFile{std::move(*file), check.size, ""}, {}, kept.charset}, shop);
    });
  }
  return check;
}

Check check_feed(Store& store, const ShopSettings& shop, ImportOptions options, std::optional<File> upload) {
  Check check;
  options.dry_run = options.full = true;
  options.observe = [&](const Offer& offer) {
    if (check.first_offers.size() < offers_shown) {
      check.first_offers.push_back(offer);
    }
  };
  try {
    const Landing landing{scratch_folder(), shop.fetch.max_size, options.stop};
    const std::int64_t size = upload ? upload->status().st_size : 0;
    Download fetched =
        upload ? Download{unpack({std::move(*upload), size, ""}, landing)} : look_at(shop.fetch, landing);
    check.size = fetched.feed->size;
    as_far_as_it_goes([&] { survey(check, fetched, shop); });
    check.report = import_fetched(store, shop, options, fetched);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    check.report = report_of_failure(shop.id, options.clock(), error);
  }
  return check;
}

std::string record_of(const Layout& layout) {
  return fmt::format("{}", fmt::join(layout.record_path, "/"));
}

std::string format_of(const Check& check) {
  const Layout& layout = *check.layout;
  std::vector<std::string> parts{std::string(name_of(layout.format)), check.encoding, byte_size(check.size)};
  if (layout.format == Format::csv) {
    parts.push_back(layout.delimiter == '\t' ? "separated by tabs"
                                             : fmt::format("separated by \"{}\"", layout.delimiter));
  } else if (!record_of(layout).empty()) {
    parts.push_back("record " + record_of(layout));
  }
  return listed(parts);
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
