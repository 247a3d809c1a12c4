#include "publish/export.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text/csv_writer.hpp"
#include "feed/mapping/field_values.hpp"
#include "import/stages/relations.hpp"
#include "model/offer_columns.hpp"
#include "store/records/published.hpp"

namespace pricefeed {
namespace {

bool is_plain_number(std::string_view text) {
  return text.find_first_not_of("0123456789.", text.starts_with('-') ? 1 : 0) == std::string_view::npos;
}

std::string csv_line(const std::vector<Cell>& cells, const ExportSettings& form) {
  std::string line;
  for (const auto& [column, value, type] : cells) {
    if (value.empty() || (type != Cell::Type::text && is_plain_number(value))) {
      std::string number = value;
      std::ranges::replace(number, '.', form.decimal_mark.front());
      line += number.find(form.delimiter) == std::string::npos ? number : '"' + number + '"';
    } else {
      line += csv_text(value);
    }
    line += form.delimiter;
  }
  line.back() = '\n';
  return line;
}

std::string csv_header(const std::vector<std::string_view>& names, const ExportSettings& form) {
  std::string line;
  for (const std::string_view name : names) {
    const bool bare =
        std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
    line += (bare ? std::string(name) : csv_text(name)) + form.delimiter;
  }
  line.back() = '\n';
  return line;
}

/// Runs a partner's mapping, with the published offer as its record.
class PartnerColumns {
 public:
  PartnerColumns(Store& store, const ExportOptions& options)
      : as_json_(options.as_json),
        plan_(make_plan(options.partner->mapping)),
        tables_{load_relations(store, plan_, nullptr), {}},
        fields_(plan_, tables_, options.zone, [](std::string_view, std::int64_t) { return '.'; }),
        texts_(plan_.sources.size()) {
    record_.values.resize(plan_.sources.size());
    for (const BoundRule& bound : plan_.rules) {
      const auto is_amount = [&](std::size_t source) {
        const std::string& name = plan_.sources[source];
        return name == "price" || name == "regular_price" || name == "prior_price" || name == "shipping";
      };
      if (bound.rule->factor || std::ranges::any_of(bound.sources, is_amount) ||
          bound.rule->type == FieldRule::Type::integer) {
        numeric_.insert(bound.field);
      }
    }
  }

  const std::vector<std::string>& names() const { return plan_.fields; }

  /// The partner's columns of an offer; nothing when a filter turns the offer away.
  std::optional<std::vector<Cell>> cells(const PublishedOffer& row, std::vector<Warning>& warnings) {
    fill_record(row);
    if (!fields_.load(record_)) {
      return std::nullopt;
    }
    for (const Fault& fault : fields_.faults()) {
      add_warning(warnings, fault.code, 0, row.offer.id, fault.value);
    }
    std::vector<Cell> cells;
    for (std::size_t field = 0; field < plan_.fields.size(); ++field) {
      cells.push_back(as_json_
                          ? Cell{plan_.fields[field], fields_.json(field), Cell::Type::json}
                          : Cell{plan_.fields[field], fmt::format("{}", fmt::join(fields_.all(field), "|")),
                                 numeric_.contains(field) ? Cell::Type::amount : Cell::Type::text});
    }
    return cells;
  }

 private:
  void fill_record(const PublishedOffer& row) {
    const std::vector<Cell> standard = cells_of(row);
    record_.clear_values();
    for (std::size_t source = 0; source < texts_.size(); ++source) {
      const std::string& name = plan_.sources[source];
      const auto cell = std::ranges::find(standard, name, &Cell::column);
      texts_[source] = cell != standard.end() ? std::vector{cell->value} : column_values(row.offer, name);
      for (const std::string& text : texts_[source]) {
        record_.add(source, text);
        if (name == "stock") {
          record_.literals = {text.data()};
        }
      }
    }
  }

  bool as_json_;
  Plan plan_;
  Tables tables_;
  FieldValues fields_;
  std::set<std::size_t> numeric_;
  std::vector<std::vector<std::string>> texts_;
  Record record_;
};

}  // namespace

std::vector<Warning> export_offers(Store& store, const ExportOptions& options,
                                   const std::function<void(std::string_view)>& write) {
  const Transaction snapshot = store.snapshot();
  const ExportSettings form = options.partner != nullptr ? *options.partner : ExportSettings{};
  std::optional<PartnerColumns> partner;
  std::vector<std::string_view> names;
  if (options.partner != nullptr) {
    partner.emplace(store, options);
    names.assign(partner->names().begin(), partner->names().end());
  } else {
    std::ranges::transform(cells_of(PublishedOffer{}), std::back_inserter(names), &Cell::column);
  }
  if (!options.as_json) {
    write(csv_header(names, form));
  }
  std::vector<Warning> warnings;
  Published(store).for_each(options.shop, [&](const PublishedOffer& row) {
    if (const auto cells = partner ? partner->cells(row, warnings) : cells_of(row)) {
      write(options.as_json ? to_json(*cells) + '\n' : csv_line(*cells, form));
    }
  });
  return warnings;
}

}  // namespace pricefeed
