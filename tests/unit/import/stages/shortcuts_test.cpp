#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "feed/read/layout.hpp"
#include "installation.hpp"
#include "model/report_json.hpp"
#include "operate/actions/ordered_imports.hpp"
#include "property.hpp"

namespace pricefeed {
namespace {

using Row = std::array<std::string, 6>;

const std::array<std::vector<std::string>, 6> values{{
    {"A", "B", "C", "D", "E", "F", "G", "H", "007", "7", ""},
    {"Kettle", "Monitor 27\"", "Two\nlines", "Crème & co", ""},
    {"10.00", "10.00", "11.50", "12", "12", "13", "99.00", "0.90", "9,95", "1.500", "", "0", "ask"},
    {"", "", "8.00", "4.95", "free"},
    {"4006381333931", "036000291452", "96385074", "", "8.71E+12"},
    {"", "X-1", "x1", "Y2"},
}};

Row any_row() {
  Row row;
  std::ranges::transform(values, row.begin(), pick_from<std::vector<std::string>>);
  return row;
}

std::string replaced(std::string text, char from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, 1, to);
  }
  return text;
}

Format any_format() {
  return pick_from(std::array{Format::csv, Format::xml, Format::json});
}

/// A shop's feed, which changes a little at a time so that most records stay known.
struct Feed {
  std::vector<Row> rows{any_row(), any_row(), any_row(), any_row(), any_row(), any_row()};
  Row names{"id", "title", "price", "shipping", "gtin", "mpn"};
  std::array<std::size_t, 6> order{0, 1, 2, 3, 4, 5};
  Format format = any_format();

  void change() {
    Row& row = rows[pick(rows.size())];
    switch (const std::size_t column = pick(6); pick(12)) {
      case 0: rows.push_back(any_row()); break;
      case 1: rows.push_back(Row(row)); break;
      case 2: rows.resize(std::max<std::size_t>(1, rows.size() - 1)); break;
      case 3:
      case 4: std::swap(row, rows[pick(rows.size())]); break;
      case 5: std::swap(order.at(column), order.at(pick(6))); break;
      case 6: std::swap(names[2], names[3]); break;  // The same rows, with another meaning.
      case 7: format = pick(4) == 0 ? any_format() : format; break;
      default: row.at(column) = pick_from(values.at(column));
    }
  }

  std::string line_of(const Row& row) const {
    const bool is_xml = format == Format::xml;
    std::string line;
    JsonObject object;
    for (const std::size_t column : order) {
      if (row.at(column).empty() && format != Format::csv) {
        continue;  // So that source fields come and go.
      }
      object.text(names.at(column), row.at(column));
      line += is_xml ? fmt::format("<{0}>{1}</{0}>", names.at(column), replaced(row.at(column), '&', "&amp;"))
                     : fmt::format("\"{}\",", replaced(row.at(column), '"', "\"\""));
    }
    if (format == Format::json) {
      return object.text("brand", "Acme").str() + "\n";
    }
    return is_xml ? "<item>" + line + "<brand>Acme</brand></item>\n"
                  : line + (&row == &names ? "brand\n" : "Acme\n");
  }

  std::string text() const {
    const bool is_xml = format == Format::xml;
    std::string text = is_xml ? "<items>\n" : format == Format::csv ? line_of(names) : "";
    for (const Row& row : rows) {
      text += line_of(row);
    }
    return is_xml ? text + "</items>\n" : text;
  }
};

std::string any_catalog() {
  std::string text = "id,brand,gtin,mpn\n";
  for (const char* product : {"P1", "P2", "P3"}) {
    text += fmt::format("{},Acme,{},{}\n", product, pick_from(values[4]), pick_from(values[5]));
  }
  return text;
}

/// Another shop's prices for the same products.
std::string any_witness() {
  std::string text = "id,price,gtin\n";
  for (std::size_t at = 0; at < 3; ++at) {
    text += fmt::format("W{},{},{}\n", at,
                        pick_from(std::array{"1.50", "3.00", "11.00", "12.00", "60.00", ""}), values[4][at]);
  }
  return text;
}

/// The same history, once with the shortcuts and once without.
struct Twins {
  Twins(const std::string& settings, std::set<std::string_view>& outcomes)
      : quick(settings), full(settings), seen(outcomes) {
    full.options.full = true;
    full.now = quick.now;
  }

  void import(const std::string& feed, const std::string& content) {
    RC_LOG() << "--- " << feed << "\n" << content;
    quick.deliver(feed, content);
    full.deliver(feed, content);
    const Report report = quick.import(feed);
    seen.insert(name_of(report.outcome));
    for (const Warning& warning : report.warnings) {
      seen.insert(name_of(warning.code));
    }
    RC_ASSERT(to_json(report) == to_json(full.import(feed)));
    if (report.outcome == Outcome::held && pick(3) > 0) {
      const auto approved = [&](Installation& site) {
        return to_json(approve(*site.store, *site.settings.at(feed), {}, site.options));
      };
      RC_ASSERT(approved(quick) == approved(full));
    }
    RC_ASSERT(quick.published() == full.published());
  }

  Installation quick;
  Installation full;
  std::set<std::string_view>& seen;  ///< The outcomes and the warnings.
};

TEST_CASE("any sequence of feeds publishes and reports the same with the shortcuts as without") {
  std::set<std::string_view> seen;
  check_property([&] {
    const std::string mapping = R"(
        fields.shipping = { multiply = 2 }
        filter = { field = "price", not_equals = 13 }
        inherit = { by = "mpn", sources = ["title", "gtin"] }
    )";
    Twins twins((pick(3) == 0 ? mapping : "") + (pick(2) == 0 ? "" : "guards.max_unmatched_percent = 100"),
                seen);
    twins.import("catalog", any_catalog());
    twins.import("bolt", any_witness());
    twins.import("cogs", any_witness());
    Feed feed;
    for (int step = 0; step < 15; ++step) {
      for (std::size_t changes = pick(3); changes > 0; --changes) {
        feed.change();
      }
      if (pick(6) == 0) {
        twins.import("catalog", any_catalog());
      }
      if (pick(4) == 0) {
        twins.import(pick(2) == 0 ? "bolt" : "cogs", any_witness());
      }
      twins.full.now = twins.quick.now += std::chrono::hours(pick(4) == 0 ? 13 : 0);
      std::string text = feed.text();
      text.resize(text.size() - (pick(10) == 0 ? pick(12) : 0));
      twins.import("acme", text);
    }
  });
  for (const char* kind :
       {"published", "unchanged", "held", "rejected", "price_withheld", "price_implausible"}) {
    CHECK(seen.contains(kind));
  }
}

TEST_CASE("a large feed gives the same on one thread as on several, also when it is broken") {
  const auto same_on_any_threads = [] {
    std::set<std::string_view> seen;
    Twins twins("guards.max_unmatched_percent = 100", seen);
    twins.full.options = {.threads = 3, .clock = twins.full.options.clock};
    twins.quick.options.threads = 1;
    Feed feed;
    for (int id = 0; id < 3000; ++id) {
      feed.rows.push_back(
          {std::to_string(id % 2900), std::string(400, 'x'), pick(50) == 0 ? "ask" : "9.95", "", "", ""});
    }
    for (int step = 0; step < 3; ++step) {
      feed.change();
      std::string text = feed.text();
      text.insert(pick(text.size()), pick(3) == 0 ? "\xFF" : "");
      twins.import("acme", text);
    }
  };
  check_property(same_on_any_threads, 4);
}

}  // namespace
}  // namespace pricefeed
