#include "model/codes.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <string>

namespace pricefeed {
namespace {

constexpr std::array<std::string_view, 5> outcome_names{"published", "unchanged", "held", "rejected",
                                                        "failed"};

constexpr std::string_view approve_if_meant = "If the change is meant, approve it.";
constexpr std::optional<Outcome> no_outcome;
using enum Outcome;
using enum WhoMends;

constexpr auto code_table = std::to_array<CodeInfo>({
    {Code::size_shrunk, "size_shrunk", held, shop,
     "The unpacked file is much smaller than the last accepted one.", "Check that the export ran to its end.",
     approve_if_meant},
    {Code::size_grew, "size_grew", held, shop, "The unpacked file is much larger than the last accepted one.",
     "Check that the export does not repeat itself.", approve_if_meant},
    {Code::unmatched_ratio, "unmatched_ratio", held, site,
     "Many offers match no product for the first time, or lose their match.",
     "Check the GTINs, brands and part numbers.",
     "If they are right, approve it: what is accepted as unmatched is not asked about again."},
    {Code::feed_empty, "feed_empty", held, shop, "The feed has no usable offer.",
     "Check the export, and the warnings about its records.",
     "Approving it takes all the shop's offers offline."},
    {Code::feed_truncated, "feed_truncated", held, shop, "A CSV file seems to be cut off in its last line.",
     "Write the feed under another name, and rename it when it is complete.", approve_if_meant},
    {Code::offers_removed, "offers_removed", held, shop,
     "Many offers vanish, or have an unreadable or withheld price.",
     "Check that the export is complete and that ids stay the same.", approve_if_meant},
    {Code::price_jump, "price_jump", held, shop, "Many prices triple, fall to a third or change currency.",
     "Check for prices in cents, a moved decimal mark or swapped columns.", approve_if_meant},
    {Code::price_shift, "price_shift", held, shop, "Most prices rise or fall by one VAT rate.",
     "Check that the prices include VAT. Send a sale with its former price.", approve_if_meant},
    {Code::price_off_market, "price_off_market", held, shop,
     "Most comparable prices are under half, or over twice, the other shops' prices.",
     "Check the currency, and that the prices are not in cents.", "If the prices are right, approve it."},
    {Code::field_lost, "field_lost", held, shop, "Many offers lose their title, link or shipping cost.",
     "Check whether a field was renamed or emptied.",
     "Set a new name under [fields], or approve the change."},
    {Code::links_changed, "links_changed", held, shop,
     "Many links become one and the same, or move to another host.",
     "Check that the export is from the live shop, and that each offer has its own link.", approve_if_meant},
    {Code::stock_lost, "stock_lost", held, shop, "Nearly all offers go out of stock at once.",
     "Check that the export gets its stock figures.", approve_if_meant},
    {Code::file_outdated, "file_outdated", held, shop,
     "The newest file that fits the name with a * is older than the last accepted one.",
     "Upload the newer file again.", "If the older file is meant, approve it."},
    {Code::prices_unreadable, "prices_unreadable", held, shop,
     "Many prices in a shop's first feed cannot be read.",
     "Write each price as one positive amount, such as 19.95 or 19,95 EUR.",
     "Approving it publishes the other offers."},
    {Code::reading_doubtful, "reading_doubtful", held, site,
     "Something in the feed is not understood, and could change prices, their currency or what is for sale.",
     "", "Add the line of settings that the message gives, or approve the import as it is."},

    {Code::reading_changed, "reading_changed", held, site,
     "After an upgrade, the shop's last accepted file gives other ids or prices than those that are online.",
     "CHANGELOG.md says what is read differently. To keep the old reading, name its sources under [fields].",
     "If the new reading is right, approve it."},
    {Code::archive_damaged, "archive_damaged", rejected, shop,
     "A packed feed is cut off or fails its checksum.",
     "Pack the feed again, and publish it only when it is complete."},
    {Code::archive_unclear, "archive_unclear", rejected, shop,
     "An archive holds no file or several that could be the feed.", "Put the feed alone in the archive.",
     "Or set member under [feed] to its name. A * there takes several files as one feed."},
    {Code::sheet_unclear, "sheet_unclear", rejected, shop,
     "A workbook has several sheets that could be the feed, or lacks the one that the settings name.",
     "Put all offers on one sheet, and keep its name.", "Or set sheet under [feed]."},
    {Code::parts_differ, "parts_differ", rejected, shop,
     "The files, pages or sheets of one feed differ in their format, currency or VAT, or in the name of the "
     "id or the price.",
     "Write them all in the same way."},
    {Code::feed_too_large, "feed_too_large", rejected, site, "The unpacked feed is over max_size.",
     "Check that the export does not repeat itself.",
     "If the feed really is that large, raise max_size under [download]."},
    {Code::record_too_large, "record_too_large", rejected, shop,
     "A record is over 16 MiB, a CSV header over 256 KiB, or an XML name over 1,000 bytes.",
     "Look for a quote or element that is never closed, or for an embedded file."},
    {Code::html_page, "html_page", rejected, shop, "The address gives an HTML page, not a feed.",
     "Check the address, and whether it needs a login."},
    {Code::format_unknown, "format_unknown", rejected, shop, "The file is not in a format that can be read.",
     "Send the feed as CSV, XML, JSON, xlsx or ods."},
    {Code::encoding_unknown, "encoding_unknown", rejected, shop,
     "The feed names an encoding that does not exist.", "Send the feed as UTF-8.",
     "Or set its real encoding under [feed]."},
    {Code::encoding_invalid, "encoding_invalid", rejected, shop,
     "The bytes are not valid in the feed's encoding.", "Send the feed as UTF-8.",
     "Or set its encoding under [feed], such as encoding = \"windows-1252\"."},
    {Code::xml_malformed, "xml_malformed", rejected, shop, "The XML is not well-formed.",
     "Mend the place that the message shows. Most often & has to be written as &amp;."},
    {Code::xml_entities, "xml_entities", rejected, shop, "The XML declares entities of its own.",
     "Remove the declarations and write the text out."},
    {Code::json_malformed, "json_malformed", rejected, shop, "The JSON is not valid.",
     "Write the feed with a JSON library, which escapes quotes and line breaks."},
    {Code::nested_too_deep, "nested_too_deep", rejected, shop, "XML or JSON is nested over 256 deep.",
     "Look for an element that is never closed."},
    {Code::column_count, "column_count", rejected, shop, "A row has more or fewer values than the header.",
     "Quote values that contain the separator or a line break."},
    {Code::quote_broken, "quote_broken", rejected, shop,
     "A quoted value is not closed, or goes on after its closing quote.",
     "Write each quote inside a quoted value twice.",
     "For a file without quoting, set quote = \"\" under [feed]."},
    {Code::field_missing, "field_missing", rejected, shop, "The feed has no id field or no price field.",
     "Add the field to the feed.",
     "If it has another name, set that under [fields]; `pricefeed check` proposes one."},
    {Code::preset_unclear, "preset_unclear", rejected, site,
     "Two presets fit the feed, and they differ on its id or its price.", "", "Set preset under [feed]."},
    {Code::xpath_invalid, "xpath_invalid", rejected, site,
     "A source under [fields] is no valid XPath for this feed.",
     "Write the path relative to the record, such as prices/gross or @id."},
    {Code::decimal_mark_unclear, "decimal_mark_unclear", rejected, shop,
     "A price such as 1.500 can be read in two ways, and the other prices do not settle it.",
     "Write prices with two decimals.", "Or set decimal_mark = \",\" or \".\" under [feed]."},

    {Code::http_status, "http_status", failed, shop, "The server answered with an error.",
     "Check the address, and that no firewall or bot wall keeps the importer out."},
    {Code::download_failed, "download_failed", failed, shop,
     "The server could not be reached, or the transfer broke off.",
     "Check that the server is up and that the file is there."},
    {Code::download_timeout, "download_timeout", failed, shop,
     "The server stalled, or the download took too long.", "Serve a file that is prepared beforehand.",
     "Or raise stall_timeout or timeout under [download]."},
    {Code::login_refused, "login_refused", failed, site, "The server did not accept the login.",
     "Check username, password and headers under [download]."},
    {Code::server_unverified, "server_unverified", failed, site,
     "The server's TLS certificate or SSH host key is not trusted.",
     "Have the certificate renewed, or set ca_file or host_key under [download]."},
    {Code::address_refused, "address_refused", failed, site,
     "A host name or redirect leads to a loopback, private or link-local address.",
     "If the feed really is on your own network, set allow_private = true under [download]."},
    {Code::redirect_refused, "redirect_refused", failed, shop,
     "The server redirects endlessly, from HTTPS to HTTP, or to another protocol.",
     "Use the feed's final address."},
    {Code::pages_incomplete, "pages_incomplete", failed, shop,
     "The pages of a feed go round in a loop, lead to another server, or do not add up to their stated "
     "total.",
     "Check how the pages are numbered and linked."},
    {Code::folder_given, "folder_given", failed, site, "The url names a folder, not a file.",
     "Add the name of the file, with a * for the part that changes, as in prices_*.csv."},
    {Code::file_unreadable, "file_unreadable", failed, site,
     "A local feed is missing, unreadable or being written.", "Check the path and its permissions."},
    {Code::relation_unusable, "relation_unusable", failed, site,
     "A relation's file or stored feed is missing, broken or too large.",
     "Mend it, or its entry under [relations]."},
    {Code::storage_failed, "storage_failed", failed, site,
     "The state folder or the database could not be written.",
     "Check the disk's free space and the folder's permissions."},
    {Code::database_damaged, "database_damaged", failed, site, "The database file is damaged.",
     "Stop the service, restore the last backup, and run `pricefeed verify`. Check the disk too."},
    {Code::database_replaced, "database_replaced", failed, site,
     "The database file was deleted or replaced while pricefeed had it open.",
     "Stop the service, delete pricefeed.db* in the state folder, put the database or its last backup there, "
     "and start the service."},
    {Code::settings_invalid, "settings_invalid", failed, site, "The shop's settings file is wrong.",
     "Mend the line that the message names; pricefeed config checks all files."},
    {Code::internal_error, "internal_error", failed, site,
     "pricefeed ran out of memory or met a fault of its own.",
     "If it happens again with memory to spare, report it with the feed."},

    {Code::no_id, "no_id", no_outcome, shop, "A record has no id, or one over 1,000 bytes, and is skipped.",
     "Give every offer an id that stays the same."},
    {Code::duplicate_id, "duplicate_id", no_outcome, shop, "A record repeats an earlier id, and is skipped.",
     "Give every variant an id of its own."},
    {Code::no_price, "no_price", no_outcome, shop, "A record's price is empty or zero, so it is not online.",
     "Nothing, if the article is not for sale."},
    {Code::bad_price, "bad_price", no_outcome, shop,
     "A price, its currency or its VAT rate cannot be read. The offer's last price stays online for a while.",
     "Write one positive amount, such as 19.95 or 19,95 EUR.",
     "For a sign such as $ or kr, set the shop's currency. The last price stays for price_grace."},
    {Code::price_withheld, "price_withheld", no_outcome, shop,
     "A price falls to a tenth of the last published one, or rises tenfold. The offer is offline while that "
     "price applies.",
     "Check its decimal mark.", "If it is right, release it with unblock."},
    {Code::price_implausible, "price_implausible", no_outcome, shop,
     "A price is far from all other shops' prices for its product. The offer is offline while that price "
     "applies.",
     "Check its decimal mark, its GTIN and the size of its pack.",
     "`pricefeed suspects` shows the other prices. If it is right, release it with unblock."},
    {Code::gtin_doubtful, "gtin_doubtful", no_outcome, shop,
     "An offer's GTIN may be wrong: it belongs to another size, pack or article. The offer is online, but "
     "not on "
     "that product's page.",
     "Check its GTIN and the size in its title. A multipack needs a GTIN of its own.",
     "`pricefeed explain` says what differs. If it is that product, pin it."},
    {Code::down_payment, "down_payment", no_outcome, shop,
     "A price is far below what its installments add up to, so it is a down payment and is not online.",
     "Give the article's full price."},
    {Code::outside_period, "outside_period", no_outcome, shop,
     "An offer's start date has not come, or its end date has passed, so it is not online.",
     "If it is for sale, change or remove that date."},
    {Code::bad_sale, "bad_sale", no_outcome, shop,
     "A sale price, former price or sale window cannot be read, and is left out.",
     "Write amounts like the price, and a window as 2027-03-01/2027-03-07."},
    {Code::bad_gtin, "bad_gtin", no_outcome, shop, "A GTIN is not valid, and is left out.",
     "Send all its digits. A spreadsheet ruins GTINs unless their column is text."},
    {Code::bad_link, "bad_link", no_outcome, shop, "A link or image is no web address, and is left out.",
     "Send the full address, starting with https://."},
    {Code::bad_shipping, "bad_shipping", no_outcome, shop, "A shipping cost cannot be read, and is left out.",
     "Write an amount in the price's currency."},
    {Code::bad_availability, "bad_availability", no_outcome, shop,
     "An availability is not understood, and is left out.",
     "Use in_stock, out_of_stock, preorder or backorder."},
    {Code::bad_stock, "bad_stock", no_outcome, shop, "A stock count is no whole number, and is left out.",
     "Write a whole number."},
    {Code::bad_value, "bad_value", no_outcome, shop,
     "A value is a workbook's error or JSON that cannot be decoded, does not fit its field's type or regex, "
     "or takes the regex far too long. It is left out.",
     "Write it like the field's other values.", "Or change its rule under [fields]."},
    {Code::not_in_relation, "not_in_relation", no_outcome, site,
     "A relation does not have a value's key, and the value is left out.",
     "Add the key to the relation, or give the field a default."},
    {Code::source_missing, "source_missing", no_outcome, site,
     "A source that the shop's settings name is not in the feed.",
     "Check its spelling, or whether the shop has renamed it."},
    {Code::preset_doubtful, "preset_doubtful", no_outcome, site,
     "Two presets fit the feed, and the first was taken.", "Set preset under [feed]."},

    {Code::supplement_id_unknown, "supplement_id_unknown", no_outcome, shop,
     "A supplement has an id that the main feed lacks, and that record is passed over.",
     "Use the same ids in both. A new offer has to come in the main feed."},
    {Code::supplement_broken, "supplement_broken", no_outcome, shop,
     "A supplement cannot be fetched or read, or has shrunk. Its last good file still counts. This is also "
     "an alert.",
     "Mend what the message names."},
    {Code::supplement_stale, "supplement_stale", no_outcome, shop,
     "A supplement has brought no change for stale_after, so it gives way to any newer main feed. This is "
     "also an alert.",
     "Check that the job which writes the supplement still runs.",
     "If it rarely changes, raise its stale_after."},
    {Code::feed_frozen, "feed_frozen", no_outcome, shop,
     "The feed downloads, but no offer has changed for frozen_after.",
     "Check that the job which writes the feed still runs.",
     "If the shop rarely changes, raise frozen_after under [alert] in its file."},
    {Code::offers_expiring, "offers_expiring", no_outcome, site,
     "No import has confirmed the offers, and expire_after is nearly over.",
     "Mend or approve the feed, resume the shop, or remove it."},
    {Code::offers_expired, "offers_expired", no_outcome, site,
     "No import has confirmed the offers for expire_after, so they are offline.",
     "They return with the next accepted import. If the shop has left, remove it."},
    {Code::disk_failing, "disk_failing", no_outcome, site,
     "The state folder is nearly full, or cannot be written.",
     "Make room, or mend the disk or its permissions. Imports then go on by themselves."},
    {Code::wal_growing, "wal_growing", no_outcome, site,
     "A reader keeps a transaction open, so pricefeed.db-wal has grown past max_wal_size.",
     "End that transaction; `fuser pricefeed.db` lists the programs that have the database open. The file "
     "then shrinks by itself."},
    {Code::offers_differ, "offers_differ", no_outcome, site,
     "A shop's stored offers differ from its kept feed, or that file is damaged.",
     "Import the shop with `pricefeed import --full`, and run `pricefeed verify` again."},
    {Code::sink_failing, "sink_failing", no_outcome, site, "A sink has failed for its alert_after.",
     "Mend the other side, or the sink's settings. It then catches up by itself."},
});

static_assert(std::ranges::all_of(code_table,
                                  [](const CodeInfo& info) {
                                    return static_cast<std::ptrdiff_t>(info.code) ==
                                           &info - code_table.data();
                                  }),
              "The table is in the order of the enum.");

/// The names that were met in stored data and are not in the table. Their codes follow the table's.
struct RetiredCodes {
  std::mutex mutex;
  std::deque<std::string> names;
  std::deque<CodeInfo> infos;
} retired;

}  // namespace

std::string_view name_of(Outcome outcome) {
  return outcome_names.at(static_cast<std::size_t>(outcome));
}

std::optional<Outcome> outcome_named(std::string_view name) {
  const auto* found = std::ranges::find(outcome_names, name);
  return found == outcome_names.end() ? std::nullopt
                                      : std::optional(static_cast<Outcome>(found - outcome_names.begin()));
}

std::span<const CodeInfo> all_codes() {
  return code_table;
}

const CodeInfo& info_of(Code code) {
  const auto index = static_cast<std::size_t>(code);
  if (index < code_table.size()) {
    return code_table[index];
  }
  const std::lock_guard lock(retired.mutex);
  return retired.infos.at(index - code_table.size());
}

std::string_view name_of(Code code) {
  return info_of(code).name;
}

std::optional<Code> code_named(std::string_view name) {
  const auto* found = std::ranges::find(code_table, name, &CodeInfo::name);
  return found == code_table.end() ? std::nullopt : std::optional(found->code);
}

Code stored_code(std::string_view name) {
  if (const auto code = code_named(name)) {
    return *code;
  }
  const std::lock_guard lock(retired.mutex);
  if (const auto known = std::ranges::find(retired.infos, name, &CodeInfo::name);
      known != retired.infos.end()) {
    return known->code;
  }
  const auto code = static_cast<Code>(code_table.size() + retired.infos.size());
  retired.infos.push_back(
      {code, retired.names.emplace_back(name), no_outcome, site, "An earlier release reported this.", ""});
  return code;
}

}  // namespace pricefeed
