#include "store/delivery/alerts.hpp"

#include <fmt/format.h>

#include "base/text/text.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

#define SELECT_ALERTS "SELECT shop, code, message, opened_at, thread, shop_thread FROM alerts "

static std::vector<Alert> alerts_in(Rows&& rows) {
  std::vector<Alert> alerts;
  std::string_view code;
  for (Alert alert;
       rows.next(alert.shop, code, alert.message, alert.opened_at, alert.thread, alert.shop_thread);) {
    alert.code = stored_code(code);
    alerts.push_back(alert);
  }
  return alerts;
}

std::vector<Alert> Alerts::open() {
  return alerts_in(database_.query(SELECT_ALERTS "ORDER BY rowid"));
}

std::vector<Alert> Alerts::open_for(std::string_view shop) {
  return alerts_in(database_.query(SELECT_ALERTS "WHERE shop IS ? ORDER BY rowid", shop));
}

std::optional<Time> Alerts::last_digest() {
  return database_.find<Time>("SELECT last_digest FROM site");
}

void Alerts::save(const std::vector<Alert>& open, std::optional<Time> last_digest) {
  database_.execute("UPDATE site SET last_digest = ?", last_digest);
  database_.execute("DELETE FROM alerts");
  for (const Alert& alert : open) {
    database_.execute("INSERT INTO alerts VALUES (?, ?, ?, ?, ?, ?)", alert.shop, name_of(alert.code),
                      alert.message, alert.opened_at, alert.thread, alert.shop_thread);
  }
}

std::vector<OutboxEntry> Alerts::outbox(Channel channel) {
  std::vector<OutboxEntry> entries;
  Rows rows = database_.query(
      "SELECT parcel, channel, label, recipients, content, created_at FROM outbox WHERE channel = ? "
      "ORDER BY parcel",
      channel);
  std::string_view recipients;
  for (OutboxEntry entry;
       rows.next(entry.id, entry.channel, entry.label, recipients, entry.content, entry.created_at);) {
    const auto addresses = split(recipients, ",");
    entry.recipients.assign(addresses.begin(), addresses.end());
    entries.push_back(entry);
  }
  return entries;
}

std::int64_t Alerts::add_to_outbox(const OutboxEntry& entry) {
  return database_.insert("INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, ?)", entry.channel, entry.label,
                          fmt::format("{}", fmt::join(entry.recipients, ",")), entry.content,
                          entry.created_at);
}

void Alerts::remove_from_outbox(std::int64_t id) {
  database_.execute("DELETE FROM outbox WHERE parcel = ?", id);
}

}  // namespace pricefeed
