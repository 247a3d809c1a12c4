#include <algorithm>
#include <map>
#include <set>

#include "base/text/text.hpp"
#include "feed/read/envelope.hpp"
#include "feed/read/formats.hpp"
#include "feed/read/json/json_scanner.hpp"
#include "feed/read/source_field.hpp"
#include "feed/read/variants.hpp"

namespace pricefeed {
namespace {

constexpr std::int64_t sample_objects = 100;

std::string_view last_key(std::string_view path) {
  return path.substr(path.rfind('.') + 1);
}

/// The paths in a feed, as far as it has been scanned.
struct JsonOutline {
  std::map<std::string, std::int64_t> objects;  ///< How many at each path.
  std::vector<std::string> scalars;             ///< In the order in which they appear.
  std::set<std::string> known_scalars;
  std::map<std::string, std::int64_t> currencies;  ///< The offset of each `currency`; -1 if it repeats.
  bool has_array = false;
  bool is_array = false;  ///< The whole text is one.

  void add(JsonScanner::Value value, const std::string& path, std::int64_t offset) {
    if (value == JsonScanner::Value::scalar && ascii_lower(last_key(path)) == "currency" &&
        has_room(currencies.size(), path)) {
      currencies[path] = currencies.contains(path) ? -1 : offset;
    }
    has_array = has_array || value == JsonScanner::Value::array;
    is_array = is_array || (value == JsonScanner::Value::array && path.empty());
    if (value == JsonScanner::Value::object && (has_room(objects.size(), path) || objects.contains(path))) {
      ++objects[path];
    } else if (value == JsonScanner::Value::scalar && has_room(scalars.size(), path) &&
               known_scalars.insert(path).second) {
      scalars.push_back(path);
    }
  }

  std::vector<std::string> fields_under(const std::string& path) const {
    const std::string prefix = path.empty() ? "" : path + ".";
    std::vector<std::string> fields;
    for (const std::string& scalar : scalars) {
      if (scalar.starts_with(prefix)) {
        fields.push_back(scalar.substr(prefix.size()));
      }
    }
    return fields;
  }
};

struct JsonChoice {
  Layout layout{Format::json};
  bool certain = false;
};

/// Records may be keyed by their ids, or be in several lists. Then all objects beside the chosen ones count.
void widen_to_siblings(JsonChoice& choice, const JsonOutline& outline,
                       const FindEssentials& find_essentials) {
  const auto parent_of = [](const std::string& path) { return path.substr(0, path.rfind('.') + 1); };
  std::string& chosen = choice.layout.record_path.front();
  std::int64_t siblings = 0;
  for (const auto& [path, count] : outline.objects) {
    if (!chosen.empty() && !path.empty() && path != chosen && parent_of(path) == parent_of(chosen) &&
        siblings <= sample_objects && (count > 1) == (outline.objects.at(chosen) > 1) &&
        find_essentials(outline.fields_under(path), Format::json).complete()) {
      siblings += count;
      choice.layout.lists.push_back(path);
    }
  }
  if (siblings > 0) {
    choice.layout.lists.push_back(chosen);
    chosen = parent_of(chosen) + "*";
    choice.certain = choice.certain || siblings > sample_objects;
  }
}

JsonChoice choose_list(const JsonOutline& outline, const ReadOptions& options,
                       const FindEssentials& find_essentials) {
  std::string wanted = options.record;
  std::ranges::replace(wanted, '/', '.');
  JsonChoice best;
  std::tuple<int, bool, std::int64_t> best_merit{-1, false, 0};
  for (const auto& [path, count] : outline.objects) {
    auto fields = outline.fields_under(path);
    const IdAndPriceNames found = find_essentials(fields, Format::json);
    // `{"count": 0, "products": []}` is an empty feed, and `{"error": "..."}` is one without ids.
    const bool plausible = found.rank() > 0 || count > 1 || !outline.has_array;
    const std::tuple merit{found.rank(), count > 1 || (found.complete() && path.empty()),
                           -std::ranges::count(path, '.') - (path.empty() ? 0 : 1)};
    if ((options.is_pushed ? path.empty()
         : wanted.empty()  ? plausible
                           : is_json_record(name_key(path), name_key(wanted))) &&
        merit > best_merit) {
      best = {{.format = Format::json, .fields = std::move(fields), .record_path = {path}},
              found.complete() && count > sample_objects && !options.is_pushed};
      best_merit = merit;
    }
  }
  if (!best.layout.record_path.empty() && (wanted.empty() || wanted.ends_with('*'))) {
    widen_to_siblings(best, outline, find_essentials);
  }
  return best;
}

/// Makes the products the records where the chosen objects are their variants.
void find_variants(Layout& layout, const JsonOutline& outline, const ReadOptions& options,
                   const FindEssentials& find_essentials) {
  const std::string chosen = layout.record_path.front();
  const std::string parent =
      chosen.substr(0, std::max<std::size_t>(chosen.size() - last_key(chosen).size(), 1) - 1);
  const auto products = outline.objects.find(parent);
  if (!chosen.empty() && products != outline.objects.end() &&
      (is_product_name(last_key(parent))
           ? !is_product_name(last_key(chosen)) && !chosen.ends_with('*') &&
                 (is_variant_name(last_key(chosen)) || products->second > 1)
           : is_variant_name(last_key(chosen)) &&
                 (products->second > 1 || (parent.empty() && outline.is_array)))) {
    layout.record_path = {parent};
    layout.variant_path = {std::string(last_key(chosen))};
    add_shared_fields(layout, outline.fields_under(parent), find_essentials);
  }
  layout.seeks_variants = layout.variant_path.empty() && options.record.empty();
}

/// A `currency` that stands once, outside the records.
std::string feed_currency(const FeedText& text, const JsonOutline& outline, const Layout& layout) {
  for (const auto& [path, offset] : outline.currencies) {
    const std::string record = layout.record_path.empty() ? "" : layout.record_path.front();
    const std::string prefix = record.ends_with('*') ? record.substr(0, record.size() - 1) : record + ".";
    if (offset >= 0 && !record.empty() && !mentions_other_costs(path) &&
        (!path.starts_with(prefix) || path.find('.', prefix.size()) == std::string::npos) &&
        !path.starts_with(record + ".")) {
      const std::string value = text.around(offset).after;
      return value.starts_with('"') ? value.substr(1, value.find('"', 1) - 1) : "";
    }
  }
  return "";
}

/// Adds the values up to that offset to the outline, and steps over the records once they are certain.
/// Returns false at the end of the text.
bool scan_to(std::int64_t until, JsonScanner& scanner, const JsonChoice& choice, JsonOutline& outline) {
  try {
    while (scanner.offset() < until) {
      const JsonScanner::Value value = scanner.next();
      if (value == JsonScanner::Value::none) {
        return false;
      }
      if (choice.certain && value == JsonScanner::Value::object &&
          is_json_record(scanner.path(), choice.layout.record_path.front())) {
        scanner.take_object();
      } else {
        outline.add(value, scanner.path(), scanner.offset());
      }
    }
  } catch (const Refusal&) {
    if (!choice.certain) {
      throw;
    }
    return false;  // The fault may be in a record that was stepped over. The reader will say where.
  }
  return true;
}

}  // namespace

// It scans to the end of the text, because another list or the currency may follow the records.
Layout detect_json_layout(const FeedText& text, const ReadOptions& options,
                          const FindEssentials& find_essentials) {
  JsonScanner scanner(text);
  JsonOutline outline;
  JsonChoice choice;
  for (auto until = static_cast<std::int64_t>(window_size / 2);; until *= 2) {
    const std::size_t known_paths = outline.objects.size() + outline.scalars.size();
    const bool ended = !scan_to(until, scanner, choice, outline);
    if (!choice.certain || outline.objects.size() + outline.scalars.size() > known_paths) {
      choice = choose_list(outline, options, find_essentials);
      if (!choice.layout.record_path.empty() && !options.is_pushed) {
        find_variants(choice.layout, outline, options, find_essentials);
      }
    }
    // Nothing can stand outside records that are the outermost objects.
    if (ended || (choice.certain && choice.layout.record_path.front().empty())) {
      choice.layout.currency = feed_currency(text, outline, choice.layout);
      return std::move(choice.layout);
    }
  }
}

}  // namespace pricefeed
