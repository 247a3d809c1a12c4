#include "import/opened_feed.hpp"

#include "mapping/decimal_mark.hpp"

namespace pricefeed {

OpenedFeed::OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop)
    : text_(file, shop.read.encoding, http_charset),
      layout_(detect_layout(text_, shop.read, essentials_finder(shop.mapping))),
      plan_(make_plan(shop.mapping, layout_)),
      selection_{plan_.sources, shop.mapping.country,
                 hash_of(text_.encoding(), shop.fingerprint ^ plan_.digest())},
      reader_(open_reader(text_, layout_, selection_)),
      // A reader of its own, which passes over nothing: the answer cannot depend on what is already known.
      mapper_(shop.mapping, plan_,
              [this] { return agreed_decimal_mark(*open_reader(text_, layout_, selection_), plan_); }) {}

}  // namespace pricefeed
