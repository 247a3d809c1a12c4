#include "settings/list_file.hpp"

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/feed_names.hpp"
#include "feed/read/feed_content.hpp"
#include "feed/read/reader.hpp"
#include "feed/unpack/unpack.hpp"
#include "model/request_error.hpp"

namespace pricefeed {
namespace {

std::vector<ListRow> rows_in(const FeedContent& content, const std::vector<ListColumn>& columns) {
  Selection selection;
  for (const ListColumn& names : columns) {
    selection.sources.insert(selection.sources.end(), names.begin(), names.end());
  }
  std::vector<ListRow> rows;
  Reader reader = content.reader(selection);
  while (const Record* record = reader.next()) {
    if (!record->errors.empty()) {
      throw Refusal(Code::bad_value, fmt::format("Line {} has a cell with an error, or a formula without a "
                                                 "stored value. Mend it in the spreadsheet.",
                                                 record->line));
    }
    ListRow& row = rows.emplace_back(ListRow{record->line});
    auto values = record->values.begin();
    for (const ListColumn& names : columns) {
      std::string& cell = row.cells[names.front()];
      for (const auto end = values + std::ssize(names); values != end; ++values) {
        cell = cell.empty() && !values->empty() ? std::string(values->front()) : cell;
      }
    }
  }
  return rows;
}

}  // namespace

std::vector<ListRow> read_list(const std::filesystem::path& file, const std::vector<ListColumn>& required,
                               const std::vector<ListColumn>& optional) {
  const auto has_required = [&](std::span<const std::string> fields, Format format) {
    const FeedNames names(fields, {}, format, "");
    const auto has = [&](const ListColumn& column) {
      return std::ranges::any_of(column, [&](const std::string& name) { return names.has(name); });
    };
    return IdAndPriceNames{has(required.front()), std::ranges::all_of(required, has)};
  };
  try {
    const File opened = open_unpacked(file);
    const FeedContent content(opened, "", {}, has_required);
    const Layout& layout = content.layout();
    if (!has_required(layout.fields, layout.format).complete()) {
      const std::string others = joined(std::span(required).first(required.size() - 1), ", ",
                                        [](const ListColumn& column) { return column.front(); });
      throw RequestError("{} needs the columns {} and {}, and has: {}.", file.string(), others,
                         required.back().front(), listed(layout.fields));
    }
    std::vector<ListColumn> columns = required;
    columns.insert(columns.end(), optional.begin(), optional.end());
    return rows_in(content, columns);
  } catch (const Refusal& broken) {
    throw RequestError("{}: {}", file.string(),
                       broken.reason.code == Code::encoding_invalid
                           ? broken.reason.message() + " In a spreadsheet, save it as \"CSV UTF-8\"."
                           : broken.reason.what);
  } catch (const std::system_error& error) {
    throw RequestError(error.what());
  }
}

}  // namespace pricefeed
