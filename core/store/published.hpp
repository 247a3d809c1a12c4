#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/offer.hpp"
#include "store/keys.hpp"

namespace pricefeed {

class Published {
 public:
  explicit Published(Database& database) : database_(database) {}

  /// By shop and id. An empty `shop` is all of them.
  void for_each(std::string_view shop, const std::function<void(const PublishedOffer&)>& visit);

 private:
  Database& database_;
};

}  // namespace pricefeed
