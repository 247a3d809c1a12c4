#include "settings/export_settings.hpp"

#include <algorithm>

#include "base/text/wording.hpp"
#include "feed/mapping/plan.hpp"
#include "model/offer_columns.hpp"
#include "settings/mapping_tables.hpp"

namespace pricefeed {

ExportSettings load_export_settings(const std::filesystem::path& file) {
  const Setting root = read_settings(file);
  root.allow_only({"fields", "rules", "filter", "relations", "feed"});
  ExportSettings settings;
  for (const Setting& table : root.items) {
    if (table.name != "feed") {
      read_mapping_table(table, Direction::outward, settings.mapping);
      continue;
    }
    table.allow_only({"delimiter", "decimal_mark"});
    for (const Setting& setting : table.items) {
      setting.name == "delimiter" ? settings.delimiter = setting.as_choice({",", ";", "\t", "|"})
                                  : settings.decimal_mark = setting.as_choice({".", ","});
    }
  }
  if (settings.mapping.fields.empty()) {
    throw SettingsError("{}: a mapping needs its columns under [fields].", file.string());
  }
  check_mapping(settings.mapping, Direction::outward);

  std::vector<std::string> columns{"shop", "product_id", "matched_by", "prior_price"};
  for (const Cell& cell : cells_of(Offer{})) {
    columns.emplace_back(cell.column);
  }
  for (const std::string& source : make_plan(settings.mapping).sources) {
    if (!is_offer_column(source) && std::ranges::count(columns, source) == 0) {
      throw SettingsError("{}: a published offer has no {}. Did you mean {}?", file.string(),
                          printable(source), nearest(source, columns));
    }
  }
  return settings;
}

}  // namespace pricefeed
