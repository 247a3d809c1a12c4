#include "installation.hpp"

#include <cstdlib>
#include <fstream>

#include "operate/actions/shop_editing.hpp"
#include "publish/export.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

Installation::Installation(std::string_view shop_settings) {
  // In memory where that can be, since these tests commit thousands of times.
  std::string pattern =
      std::filesystem::is_directory("/dev/shm") ? "/dev/shm/pricefeed-XXXXXX" : "/tmp/pricefeed-XXXXXX";
  folder = ::mkdtemp(pattern.data());
  std::filesystem::create_directory(folder / "shops");
  std::ofstream(folder / "pricefeed.toml")
      << "state_dir = 'state'\ncurrency = 'EUR'\n[catalog]\nurl = 'catalog'\n";
  std::ofstream(folder / "shops" / "acme.toml") << "url = '../acme'\n" << shop_settings;
  for (const std::string other : {"bolt", "cogs"}) {
    std::ofstream(folder / "shops" / (other + ".toml"))
        << "url = '../" << other << "'\nguards.max_unmatched_percent = 100\n";
  }
  settings = load_settings(folder / "pricefeed.toml", read_stored_edits);
  store.emplace(settings.site.state_dir, Store::Access::write);
}

Installation::~Installation() {
  store.reset();
  std::filesystem::remove_all(folder);
}

void Installation::deliver(const std::string& feed, std::string_view content) const {
  std::ofstream(folder / feed) << content;
}

Report Installation::import(const std::string& feed) {
  return import_feed(*store, *settings.at(feed), options);
}

std::string Installation::published() {
  std::string lines;
  export_offers(*store, {.as_json = true}, [&](std::string_view line) { lines += line; });
  return lines;
}

std::string Installation::select(const char* sql) const {
  return Database(store->folder().database(), false).find<std::string>(sql).value_or("");
}

}  // namespace pricefeed
