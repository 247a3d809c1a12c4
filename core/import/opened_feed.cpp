#include "import/opened_feed.hpp"

#include <algorithm>

#include "import/relations.hpp"
#include "mapping/decimal_mark.hpp"
#include "mapping/recognition.hpp"

namespace pricefeed {

OpenedFeed::OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop,
                       Store& store)
    : file_size_(file.status().st_size),
      text_(file, shop.read.encoding, http_charset),
      layout_(detect_layout(text_, shop.read, essentials_finder(shop.mapping))),
      plan_(make_plan(shop.mapping, layout_)),
      tables_{load_relations(store, plan_, &text_), plan_.inheritance != nullptr
                                                        ? read_inherited(text_, layout_, plan_)
                                                        : std::map<std::size_t, Table>()},
      selection_{
          plan_.sources, shop.mapping.country,
          hash_of(text_.encoding(),
                  hash_of(name_of(layout_.format), shop.fingerprint ^ plan_.digest()) ^ tables_.digest())},
      reader_(open_reader(text_, layout_, selection_)),
      // A reader of its own, which passes over nothing: the answer cannot depend on what is already known.
      mapper_(shop.mapping, plan_, tables_, [this, zone = shop.mapping.zone] {
        FieldValues fields(plan_, tables_, zone, nullptr);
        return agreed_decimal_mark(*open_reader(text_, layout_, selection_), fields);
      }) {}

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
