#pragma once

#include <string>
#include <vector>

#include "base/memory/hash.hpp"
#include "base/net/fetch_options.hpp"
#include "feed/mapping/options.hpp"
#include "feed/read/options.hpp"
#include "rules/guard/options.hpp"
#include "settings/option.hpp"

namespace pricefeed {

/// What a title does for an offer without a usable code.
enum class ByTitle : std::uint8_t { suggest, accept, off };

struct ShopSettings;

/// A second file of a shop, whose values take the place of the main feed's.
struct Supplement {
  std::string name;
  Seconds stale_after = std::chrono::days(1);
  std::shared_ptr<const ShopSettings> feed{};  ///< How it is fetched and read.
};

/// All that holds for one shop, or for the catalogue.
struct ShopSettings {
  std::string id;
  std::filesystem::path file;  ///< Empty for a shop that was added in the console.

  bool is_pushed = false;
  std::string name;
  std::vector<std::string> contact;
  Seconds expire_after = std::chrono::days(30);
  Seconds price_grace = std::chrono::days(1);
  Seconds min_interval = std::chrono::minutes(5);
  Seconds frozen_after = std::chrono::days(7);
  Seconds keep = std::chrono::days(90);
  FetchOptions fetch;
  ReadOptions read;
  MappingOptions mapping;
  GuardOptions guards;
  ByTitle by_title = ByTitle::suggest;
  std::int64_t min_confidence_percent = 80;
  std::vector<Supplement> supplements;  ///< By name. Of two that give one value, the later counts.

  /// A hash of the settings and the program. While it stays the same, so does the result for the same bytes.
  Hash fingerprint = 0;

  /// A hash of the part of them that makes offers of records.
  Hash reading_fingerprint = 0;
  Hash edits_digest = 0;  ///< Of the console's edits that these settings were read with.
  Origins origins;

  bool is_catalog() const { return mapping.is_catalog; }
  bool accepts_titles() const { return by_title == ByTitle::accept && !is_catalog(); }

  /// The confidence from which a title gives an offer its product; nothing if none does.
  std::optional<float> title_threshold() const {
    return accepts_titles() ? std::optional(static_cast<float>(min_confidence_percent) / 100) : std::nullopt;
  }

  bool is_deleted() const {
    std::error_code unknown;
    return !file.empty() && !std::filesystem::exists(file, unknown) && !unknown;
  }
  bool imports_like(const ShopSettings& other) const {
    return fingerprint == other.fingerprint && fetch.password == other.fetch.password &&
           min_interval == other.min_interval;
  }
};

/// What only a shop's own file can set. A login that all shops inherited would be sent to all of them.
Options own_options(ShopSettings& shop);

/// What the site's file can also set, as the default for all shops.
Options shared_options(ShopSettings& shop);

Options shop_options(ShopSettings& shop);

/// `defaults`, overridden by a shop's file.
ShopSettings read_shop(const std::string& id, const Setting& table, const ShopSettings& defaults);

void update_fingerprint(ShopSettings& shop);

/// Reads the tables `[supplements.NAME]` of a shop, once all its other settings are read.
std::vector<Supplement> read_supplements(const Setting& tables, const ShopSettings& shop,
                                         const ShopSettings& defaults);

/// Only shows the supplements, since `read_supplements` reads them.
Binding supplement_tables(const std::vector<Supplement>& supplements);

}  // namespace pricefeed
