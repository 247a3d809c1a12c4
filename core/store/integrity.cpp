#include "store/integrity.hpp"

#include "model/report.hpp"
#include "store/database.hpp"

namespace pricefeed {

void Integrity::check(const char* pragma) {
  const std::string result = database_.find<std::string>(pragma).value_or("");
  if (result != "ok") {
    database_.refuse_as_damaged(result.substr(result.rfind('\n') + 1));  // A heading may come first.
  }
}

void Integrity::check_all(const std::stop_token& stop) {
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

void Integrity::check_if_small() {
  constexpr std::int64_t small = std::int64_t{32} << 20;
  if (database_.find<std::int64_t>(
          "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") <= small) {
    check("PRAGMA quick_check(1)");
  }
}

}  // namespace pricefeed
