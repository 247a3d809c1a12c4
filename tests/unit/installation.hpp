#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "import/stages/import.hpp"
#include "settings/settings.hpp"

namespace pricefeed {

/// A site with a catalogue and the shops `acme`, `bolt` and `cogs`, all local files, in a folder that goes
/// with it.
class Installation {
 public:
  explicit Installation(std::string_view shop_settings = "");
  ~Installation();

  /// Makes this the content of a shop's file, or of "catalog".
  void deliver(const std::string& feed, std::string_view content) const;
  Report import(const std::string& feed);

  /// The JSON export.
  std::string published();

  /// The first value that a query gives.
  std::string select(const char* sql) const;

  std::filesystem::path folder;
  Settings settings;
  std::optional<Store> store;
  Time now = system_now();
  ImportOptions options{.clock = [this] { return now; }};
};

}  // namespace pricefeed
