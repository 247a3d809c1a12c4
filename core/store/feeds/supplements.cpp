#include "store/feeds/supplements.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

std::vector<SupplementState> Supplements::of(FeedKey feed) {
  std::vector<SupplementState> states;
  Rows rows = database_.query("SELECT * FROM supplements WHERE feed = ? ORDER BY name", feed);
  for (SupplementState one;
       rows.next(feed, one.name, one.settings, one.checksum, one.charset, one.validators.etag,
                 one.validators.last_modified, one.validators.received_at, one.date, one.records,
                 one.ended_mid_line, one.digest, one.changed_at, one.main_checksum, one.is_applied,
                 one.is_stale, one.failures, one.trouble.what, one.trouble.hint, one.validators.sent);) {
    states.push_back(one);
  }
  return states;
}

void Supplements::save(FeedKey feed, const std::vector<SupplementState>& states) {
  database_.execute("DELETE FROM supplements WHERE feed = ?", feed);
  database_.insert_all("supplements", std::span(states), [&](const SupplementState& one) {
    return std::tie(feed, one.name, one.settings, one.checksum, one.charset, one.validators.etag,
                    one.validators.last_modified, one.validators.received_at, one.date, one.records,
                    one.ended_mid_line, one.digest, one.changed_at, one.main_checksum, one.is_applied,
                    one.is_stale, one.failures, one.trouble.what, one.trouble.hint, one.validators.sent);
  });
}

void Supplements::note_applied(FeedKey feed, std::string_view main_checksum) {
  database_.execute(
      "UPDATE supplements SET is_applied = 1, main_checksum = coalesce(main_checksum, iif(is_stale, NULL, "
      "?)) WHERE feed = ?",
      main_checksum, feed);
}

}  // namespace pricefeed
