#include "mapping/tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mapping/feed_names.hpp"
#include "read/source_field.hpp"
#include "text/wording.hpp"

namespace pricefeed {

void Table::add(std::string_view key, std::string_view value, bool is_literal) {
  constexpr std::size_t most_bytes = std::size_t{512} << 20;
  constexpr std::size_t overhead = 128;
  Row& row = rows_[std::string(key)];
  std::vector<std::string>& values = row.values;
  if (values.size() >= 100 || std::ranges::find(values, value) != values.end()) {
    return;
  }
  values.emplace_back(value);
  row.is_literal = is_literal && (row.is_literal || values.size() == 1);
  digest_ = hash_of(value, hash_of(key, digest_ + (is_literal ? 1 : 0)));
  if (bytes_ += key.size() + value.size() + overhead; bytes_ > most_bytes) {
    throw Refusal(Code::relation_unusable,
                  "A relation, or what records inherit, takes over 512 MiB of memory. Use a smaller one.");
  }
}

const Table::Row* Table::find(std::string_view key) const {
  const auto row = rows_.find(std::string(key));
  return row == rows_.end() ? nullptr : &row->second;
}

Hash Tables::digest() const {
  Hash digest = 0;
  for (const auto& [name, table] : relations) {
    digest = hash_of(name, digest + table.digest());
  }
  for (const auto& [source, table] : inherited) {
    digest = hash_of(std::to_string(source), digest + table.digest());
  }
  return digest;
}

Table read_relation(const FeedText& text, const Relation& relation, bool is_in_feed) {
  const FindEssentials has_both = [&](std::span<const std::string> fields, Format format) {
    const FeedNames names(fields, {}, format, "");
    return Essentials{names.has(relation.key), names.has(relation.value)};
  };
  ReadOptions options;
  options.record = relation.record;
  Layout layout = is_in_feed && trim(text.head(4096)).starts_with('<')
                      ? Layout{Format::xml}
                      : detect_layout(text, options, has_both);
  if (is_in_feed && layout.format == Format::xml) {
    const auto steps = split(relation.record, "/");
    layout.record_path.assign(steps.begin(), steps.end());
  } else if (!is_in_feed && !has_both(layout.fields, layout.format).complete()) {
    throw Refusal(Code::field_missing, fmt::format("It needs the fields \"{}\" and \"{}\", and has: {}.",
                                                   relation.key, relation.value, listed(layout.fields)));
  }
  Table table;
  const Selection selection{{relation.key, relation.value}};
  Reader reader(text, layout, selection);
  while (const Record* record = reader.next()) {
    for (const std::string_view key : record->values[0]) {
      const std::string_view value = record->values[1].empty() ? "" : record->values[1].front();
      table.add(key, value, record->is_literal(value));
    }
  }
  return table;
}

std::map<std::size_t, Table> read_inherited(const FeedText& text, const Layout& layout, const Plan& plan) {
  const Inheritance& inheritance = *plan.inheritance;
  Selection selection{inheritance.parents};
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < plan.sources.size(); ++position) {
    const std::string key = name_key(plan.sources[position]);
    if (std::ranges::count(inheritance.sources, key, name_key) +
            std::ranges::count(inheritance.combined, key, name_key) >
        0) {
      selection.sources.push_back(plan.sources[position]);
      positions.push_back(position);
    }
  }
  std::map<std::size_t, Table> tables;
  const auto add_under = [&](const std::string& name, const Record& record) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const auto& values = record.values[inheritance.parents.size() + i];
      if (Table& table = tables[positions[i]]; !values.empty() && table.find(name) == nullptr) {
        table.add(name, values.front(), record.is_literal(values.front()));
      }
    }
  };
  Reader reader(text, layout, selection);
  while (const Record* record = reader.next()) {
    for (std::size_t parent = 0; parent < inheritance.parents.size(); ++parent) {
      if (!record->values[parent].empty()) {
        std::string prefix = parent == 0 ? "" : ascii_lower(inheritance.parents[parent]) + ":";
        add_under(prefix.append(record->values[parent].front()), *record);
      }
    }
  }
  return tables;
}

}  // namespace pricefeed
