#include "operate/sightings.hpp"

#include <algorithm>
#include <system_error>

#include <fmt/core.h>

#include "import/opened_feed.hpp"
#include "model/gtin.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t most_sightings = 20;

/// A skipped record has no offer to take the GTIN from, so it is taken from the field.
bool has_gtin(const FieldValues& fields, std::int64_t number) {
  return std::ranges::any_of(fields.all(Field::gtin), [&](std::string_view text) {
    const auto gtin = Gtin::parse(text);
    return gtin && gtin->number() == number;
  });
}

Sighting sighting_of(OpenedFeed& feed, const Record& record, const Mapped& mapped) {
  const FieldValues& fields = feed.mapper().fields();
  Sighting sighting{
      .line = record.line, .fields = fields.traces(), .status = mapped.status, .offer = mapped.offer};
  if (mapped.status != Mapped::Status::usable) {
    sighting.offer = {};  // The mapper stopped early, and the rest is an earlier record's.
    sighting.offer.id = mapped.offer.id;
    sighting.offer.title = fields.first(Field::title);
  }
  for (const Fault& fault : mapped.faults) {
    sighting.faults.emplace_back(fault.code, fault.value);
  }
  if (const Condition* unmet = fields.unmet_filter()) {
    sighting.filter = fmt::format("{}, at {}", unmet->written, unmet->origin);
  }
  feed.reader().for_each_field(
      [&](std::string_view name, std::string_view value) { sighting.record.emplace_back(name, value); });
  return sighting;
}

}  // namespace

std::vector<Sighting> find_in_file(Store& store, const ShopSettings& shop, const File& file,
                                   const std::string& charset, const std::vector<std::string>& ids,
                                   std::int64_t gtin) {
  std::vector<Sighting> sightings;
  try {
    OpenedFeed feed(file, charset, shop, store);
    for (const Record* record = nullptr;
         sightings.size() < most_sightings && (record = feed.reader().next()) != nullptr;) {
      const Mapped& mapped = feed.mapper().map(*record);
      if (std::ranges::count(ids, mapped.offer.id) > 0 ||
          (gtin != 0 && has_gtin(feed.mapper().fields(), gtin))) {
        sightings.push_back(sighting_of(feed, *record, mapped));
      }
    }
  } catch (const Refusal&) {
    return sightings;
  }
  return sightings;
}

}  // namespace pricefeed
