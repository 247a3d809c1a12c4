#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace pricefeed {

enum class Outcome : std::uint8_t { published, unchanged, held, rejected, failed };

std::string_view name_of(Outcome outcome);
std::optional<Outcome> outcome_named(std::string_view name);

/// Whether the shop's feed and the published offers agree.
constexpr bool is_accepted(Outcome outcome) {
  return outcome == Outcome::published || outcome == Outcome::unchanged;
}

/// Everything that an import can object to. The names are stable; codes.cpp says what each means.
enum class Code : std::uint16_t {
  size_shrunk,
  size_grew,
  unmatched_ratio,
  feed_empty,
  feed_truncated,
  offers_removed,
  price_jump,
  price_shift,
  price_off_market,
  field_lost,
  links_changed,
  stock_lost,
  file_outdated,
  prices_unreadable,
  reading_doubtful,
  reading_changed,

  archive_damaged,
  archive_unclear,
  sheet_unclear,
  parts_differ,
  feed_too_large,
  record_too_large,
  html_page,
  format_unknown,
  encoding_unknown,
  encoding_invalid,
  xml_malformed,
  xml_entities,
  json_malformed,
  nested_too_deep,
  column_count,
  quote_broken,
  field_missing,
  preset_unclear,
  xpath_invalid,
  decimal_mark_unclear,

  http_status,
  download_failed,
  download_timeout,
  login_refused,
  server_unverified,
  address_refused,
  redirect_refused,
  pages_incomplete,
  folder_given,
  file_unreadable,
  relation_unusable,
  storage_failed,
  database_damaged,
  database_replaced,
  settings_invalid,
  internal_error,

  no_id,
  duplicate_id,
  no_price,
  bad_price,
  price_withheld,
  price_implausible,
  gtin_doubtful,
  down_payment,
  outside_period,
  bad_sale,
  bad_gtin,
  bad_link,
  bad_shipping,
  bad_availability,
  bad_stock,
  bad_value,
  not_in_relation,
  source_missing,
  preset_doubtful,
  supplement_id_unknown,
  supplement_broken,
  supplement_stale,

  feed_frozen,
  offers_expiring,
  offers_expired,
  disk_failing,
  wal_growing,
  offers_differ,
  sink_failing,
};

/// Whether it is raised by the daemon, and never by one import.
constexpr bool is_alert_only(Code code) {
  return code >= Code::feed_frozen;
}

enum class WhoMends : std::uint8_t { shop, site };

struct CodeInfo {
  Code code;
  std::string_view name;
  std::optional<Outcome> outcome;  ///< Nothing for a warning or an alert.
  WhoMends mender;
  std::string_view meaning;
  std::string_view fix;
  std::string_view hint{};  ///< What the operator can do instead, which is none of the shop's business.
};

std::span<const CodeInfo> all_codes();
const CodeInfo& info_of(Code code);
std::string_view name_of(Code code);
std::optional<Code> code_named(std::string_view name);

/// For a name that an earlier release stored. If the table no longer has it, it gets a code of its own that
/// keeps the name and means nothing more.
Code stored_code(std::string_view name);

}  // namespace pricefeed
