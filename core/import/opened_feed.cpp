#include "import/opened_feed.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "import/relations.hpp"
#include "mapping/decimal_mark.hpp"
#include "mapping/recognition.hpp"

namespace pricefeed {

OpenedFeed::OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop,
                       Store& store)
    : shop_(shop),
      file_size_(file.status().st_size),
      text_(file, shop.read.encoding, http_charset),
      layout_(detect_layout(text_, shop.read, essentials_finder(shop.mapping))),
      plan_(make_plan(shop.mapping, layout_,
                      store.feeds().currencies(store.feeds().find(shop.id).value_or(FeedState{}).key))),
      tables_{load_relations(store, plan_, &text_), plan_.inheritance != nullptr
                                                        ? read_inherited(text_, layout_, plan_)
                                                        : std::map<std::size_t, Table>()},
      selection_(plan_.selection(shop.mapping.country)),
      mapper_(shop.mapping, plan_, tables_,
              {[this] { return find_decimal_mark(); }, [this] { return ids_in_preferred_currency(); }}),
      survey_(std::in_place, plan_, shop.mapping) {
  selection_.seed =
      hash_of(text_.encoding(),
              hash_of(name_of(layout_.format), shop.fingerprint ^ plan_.digest()) ^ tables_.digest());
  selection_.seed = hash_of(
      fmt::format("{} {}", fmt::join(layout_.variant_path, "/"), layout_.seeks_variants), selection_.seed);
  reader_ = open_reader(text_, layout_, selection_);
}

// These two have readers of their own, which pass over nothing: the answer cannot depend on what is known.

char OpenedFeed::find_decimal_mark() {
  FieldValues fields(plan_, tables_, shop_.mapping.zone, nullptr);
  return agreed_decimal_mark(*open_reader(text_, layout_, selection_), fields);
}

std::unordered_set<Hash> OpenedFeed::ids_in_preferred_currency() {
  std::unordered_set<Hash> ids;
  Mapper mapper(shop_.mapping, plan_, tables_, {[this] { return find_decimal_mark(); }});
  const auto reader = open_reader(text_, layout_, selection_);
  while (const Record* record = reader->next()) {
    if (const Mapped& mapped = mapper.map(*record);
        mapped.status == Mapped::Status::usable && mapped.offer.currency == plan_.preferred_currency) {
      ids.insert(hash_of(mapped.offer.id));
    }
  }
  return ids;
}

const Mapped& OpenedFeed::map_and_survey(const Record& record) {
  const Mapped& mapped = mapper_.map(record);
  if (!shop_.is_catalog()) {
    survey_->add(*reader_, record, mapper_, mapped);
  }
  return mapped;
}

void OpenedFeed::survey_all(const std::stop_token& stop) {
  survey_.emplace(plan_, shop_.mapping);
  reader_ = open_reader(text_, layout_, selection_);
  while (const Record* record = reader_->next()) {
    if (stop.stop_requested()) {
      throw Interrupted();
    }
    map_and_survey(*record);
  }
}

std::vector<Doubt> OpenedFeed::doubts(const std::vector<std::string>& known_fields, Time now) const {
  return doubts_about(
      {shop_.mapping, shop_.read, layout_, plan_, *survey_, reader_->envelope(), known_fields, now});
}

std::vector<std::string> OpenedFeed::source_fields(const std::vector<std::string>& known,
                                                   bool any_passed_over) const {
  const auto merged = [](const std::vector<std::string>& one, const std::vector<std::string>& other) {
    std::vector<std::string> both;
    std::ranges::set_union(one, other, std::back_inserter(both));
    return both;
  };
  std::vector<std::string> met = reader_->names();
  if (!any_passed_over || layout_.format == Format::csv || std::ranges::includes(met, known)) {
    return met;
  }
  const Selection nothing;
  const auto reader = open_reader(text_, layout_, nothing);
  for (std::size_t count = 1; reader->next() != nullptr; ++count) {
    if (count % 256 == 0 && std::ranges::includes(merged(met, reader->names()), known)) {
      break;
    }
  }
  return merged(met, reader->names());
}

}  // namespace pricefeed
