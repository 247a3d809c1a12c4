#include "mapping/tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mapping/feed_names.hpp"
#include "model/wording.hpp"
#include "read/source.hpp"

namespace pricefeed {

void Table::add(std::string_view key, std::string_view value) {
  constexpr std::size_t most_bytes = std::size_t{512} << 20;
  constexpr std::size_t overhead = 128;
  std::vector<std::string>& values = rows_[std::string(key)];
  if (values.size() >= 100 || std::ranges::find(values, value) != values.end()) {
    return;
  }
  values.emplace_back(value);
  digest_ = hash_of(value, hash_of(key, digest_));
  if (bytes_ += key.size() + value.size() + overhead; bytes_ > most_bytes) {
    throw Refusal(Code::relation_unusable,
                  "A relation, or what records inherit, takes over 512 MiB of memory. Use a smaller one.");
  }
}

const std::vector<std::string>* Table::find(std::string_view key) const {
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
  const auto reader = open_reader(text, layout, selection);
  while (const Record* record = reader->next()) {
    for (const std::string_view key : record->values[0]) {
      table.add(key, record->values[1].empty() ? "" : record->values[1].front());
    }
  }
  return table;
}

std::map<std::size_t, Table> read_inherited(const FeedText& text, const Layout& layout, const Plan& plan) {
  Selection selection{{plan.inheritance->parent}};
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < plan.sources.size(); ++position) {
    if (std::ranges::count(plan.inheritance->sources, name_key(plan.sources[position]), name_key) > 0) {
      selection.sources.push_back(plan.sources[position]);
      positions.push_back(position);
    }
  }
  std::map<std::size_t, Table> tables;
  const auto reader = open_reader(text, layout, selection);
  while (const Record* record = reader->next()) {
    for (std::size_t i = 0; i < positions.size() && !record->values[0].empty(); ++i) {
      Table& table = tables[positions[i]];
      if (const std::string_view key = record->values[0].front();
          !record->values[i + 1].empty() && table.find(key) == nullptr) {
        table.add(key, record->values[i + 1].front());
      }
    }
  }
  return tables;
}

}  // namespace pricefeed
