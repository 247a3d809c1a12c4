#include "store/maintenance.hpp"

#include <mutex>

#include "model/report.hpp"
#include "store/operator/shop_edits.hpp"
#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"
#include "store/store.hpp"

namespace pricefeed {

void Maintenance::check(const char* pragma) {
  const std::string result = database_.find<std::string>(pragma).value_or("");
  if (result != "ok") {
    database_.refuse_as_damaged(result.substr(result.rfind('\n') + 1));  // A heading may come first.
  }
}

void Maintenance::check_all(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&] { database_.interrupt(); });
  try {
    check("PRAGMA integrity_check(1)");
  } catch (const std::runtime_error&) {
    if (!stop.stop_requested()) {
      throw;
    }
    throw Interrupted();
  }
}

void Maintenance::check_if_small() {
  constexpr std::int64_t small = std::int64_t{32} << 20;
  if (database_.find<std::int64_t>(
          "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") <= small) {
    check("PRAGMA quick_check(1)");
  }
}

std::int64_t Maintenance::checkpoint() {
  const std::filesystem::path file = store_.folder().database();
  if (std::error_code absent; std::filesystem::file_size(file.native() + "-wal", absent) == 0 || absent) {
    return 0;
  }
  const std::lock_guard turn(store_.writers_lock_.value());
  // A file that was moved away still gets its WAL, which could otherwise be taken for the new file's.
  if (store_.opened_->is_still_at(file)) {
    store_.check_is_in_place();
  }
  return database_.checkpoint();
}

void Maintenance::copy(const StateFolder& folder, const std::filesystem::path& target) {
  Database(folder.database(), false).execute("VACUUM INTO ?", target.native());
  if (Database backup(target, true); format_of(backup) >= 3) {
    ShopEdits::reveal_addresses(folder, backup);
  }
}

}  // namespace pricefeed
