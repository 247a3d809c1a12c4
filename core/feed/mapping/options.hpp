#pragma once

#include <memory>
#include <string>
#include <vector>

#include <cctz/time_zone.h>

#include "base/memory/hash.hpp"
#include "feed/mapping/language.hpp"

namespace pricefeed {

/// One dialect.
struct Preset {
  std::string name;
  std::string base{};  ///< The preset that it extends.

  /// A feed is in this dialect when it has all the names of any one of these lists.
  std::vector<std::vector<std::string>> signature{};

  /// Names that do not have their plain meaning in this dialect, and raise no doubt.
  std::vector<std::string> ignore{};

  /// The currencies that feeds of this dialect are in, the most usual first.
  std::vector<std::string> currencies{};

  /// A feed with exactly so many records may be one page of an API's answer.
  std::vector<std::int64_t> page_sizes{};
  bool has_net_prices = false;  ///< Its prices are without VAT, though no name says so.
  bool has_short_rows = false;  ///< Its CSV may leave out the last cells of a row.
  Mapping mapping{};
  std::vector<FieldRule> xml_fields{};  ///< Take the place of the mapping's fields in XML.
  Hash digest = 0;
};

/// The preset for feeds of no dialect. It also fills the gaps in the others.
inline constexpr std::string_view plain_preset = "plain";

struct MappingOptions {
  bool is_catalog = false;
  bool is_supplement = false;  ///< Its records need no price.
  std::shared_ptr<const std::vector<Preset>> presets;
  std::string preset;  ///< Empty: recognise it.
  Mapping own;
  std::string decimal_mark;      ///< Empty: go by the feed's prices.
  std::string currency;          ///< The shop's or the site's, if either names one.
  bool is_own_currency = false;  ///< The shop's file names it.
  /// Without a site, as in a check on its own, there are no settings that could lack a currency.
  bool has_site = true;
  std::vector<std::string> ignore;  ///< Fields that raise no doubt.
  std::string country;
  bool takes_content_from_title = false;
  cctz::time_zone zone;
};

}  // namespace pricefeed
