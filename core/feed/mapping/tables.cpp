#include "feed/mapping/tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "feed/mapping/feed_names.hpp"
#include "feed/read/source_field.hpp"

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

namespace {

FindEssentials key_and_value_finder(const Relation& relation) {
  return [&relation](std::span<const std::string> fields, Format format) {
    const FeedNames names(fields, {}, format, "");
    return IdAndPriceNames{names.has(relation.key), names.has(relation.value)};
  };
}

ReadOptions options_for(const Relation& relation) {
  ReadOptions options;
  options.record = relation.record;
  options.encoding = relation.encoding;
  options.sheet = relation.sheet;
  return options;
}

/// The reader gives the key and the value. A workbook's error is no value.
void add_pairs(Reader reader, Table& table) {
  while (const Record* record = reader.next()) {
    const std::string_view value = record->values[1].empty() ? "" : record->values[1].front();
    for (const std::string_view key :
         record->errors.empty() ? std::span(record->values[0]) : std::span<const std::string_view>()) {
      table.add(key, value, record->is_literal(value));
    }
  }
}

}  // namespace

Table read_relation_file(const File& file, const Relation& relation) {
  const FindEssentials has_both = key_and_value_finder(relation);
  const FeedContent content(file, "", options_for(relation), has_both);
  if (const Layout& layout = content.layout(); !has_both(layout.fields, layout.format).complete()) {
    throw Refusal(Code::field_missing, fmt::format(R"(It needs the fields "{}" and "{}", and has: {}.)",
                                                   relation.key, relation.value, listed(layout.fields)));
  }
  Table table;
  const Selection selection{{relation.key, relation.value}};
  add_pairs(content.reader(selection), table);
  return table;
}

Table read_relation_in_feed(const FeedContent& feed, const Relation& relation) {
  Table table;
  const Selection selection{{relation.key, relation.value}};
  const auto steps = split(relation.record, "/");
  for (const auto& [name, text, own] : feed.sections()) {
    const Layout layout = own->format == Format::xml
                              ? Layout{.format = Format::xml, .record_path = {steps.begin(), steps.end()}}
                          : own->is_sheet
                              ? *own
                              : detect_layout(text, options_for(relation), key_and_value_finder(relation));
    add_pairs({text, layout, selection}, table);
  }
  return table;
}

std::map<std::size_t, Table> read_inherited(const FeedContent& feed, const Plan& plan) {
  const Inheritance& inheritance = *plan.inheritance;
  Selection selection{.sources = inheritance.parents, .allows_short_rows = plan.dialect->has_short_rows};
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < plan.sources.size(); ++position) {
    const std::string key = name_key(plan.sources[position]);
    if (std::ranges::count(inheritance.sources, key, name_key) > 0 ||
        std::ranges::count(inheritance.combined, key, name_key) > 0) {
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
  Reader reader = feed.reader(selection);
  while (const Record* record = reader.next()) {
    for (std::size_t parent = 0; parent < inheritance.parents.size(); ++parent) {
      if (!record->values[parent].empty()) {
        add_under(inheritance.prefixes[parent] + std::string(record->values[parent].front()), *record);
      }
    }
  }
  return tables;
}

}  // namespace pricefeed
