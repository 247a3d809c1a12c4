#include "read/json_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "read/json_scanner.hpp"
#include "read/source.hpp"

namespace pricefeed {
namespace {

constexpr std::int64_t sample_size = 100;
constexpr std::size_t most_paths = 2000;

/// The paths in a feed, as far as it has been scanned.
struct Outline {
  std::map<std::string, std::int64_t> objects;  ///< How many at each path.
  std::vector<std::string> scalars;             ///< In the order in which they appear.
  std::set<std::string> known_scalars;
  bool has_array = false;

  void add(JsonScanner::Value value, const std::string& path) {
    has_array = has_array || value == JsonScanner::Value::array;
    if (value == JsonScanner::Value::object && (objects.size() < most_paths || objects.contains(path))) {
      ++objects[path];
    } else if (value == JsonScanner::Value::scalar && scalars.size() < most_paths &&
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

struct Choice {
  Layout layout{Format::json};
  bool certain = false;
};

Choice choose(const Outline& outline, const ReadOptions& options, const FindEssentials& find_essentials) {
  std::string wanted = options.record;
  std::ranges::replace(wanted, '/', '.');
  Choice best;
  std::tuple<int, bool, std::int64_t> best_merit{-1, false, 0};
  for (const auto& [path, count] : outline.objects) {
    auto fields = outline.fields_under(path);
    const Essentials found = find_essentials(fields, Format::json);
    // `{"count": 0, "products": []}` is an empty feed, and `{"error": "..."}` is one without ids.
    const bool plausible = found.rank() > 0 || count > 1 || !outline.has_array;
    const std::tuple merit{found.rank(), count > 1 || found.complete(), -std::ssize(path)};
    if ((wanted.empty() ? plausible : name_key(path) == name_key(wanted)) && merit > best_merit) {
      best = {{.format = Format::json, .fields = std::move(fields), .record_path = {path}},
              found.complete() && count > sample_size};
      best_merit = merit;
    }
  }
  return best;
}

}  // namespace

Layout detect_json_layout(const FeedText& text, const ReadOptions& options,
                          const FindEssentials& find_essentials) {
  Outline outline;
  JsonScanner scanner(text);
  for (std::int64_t until = 128 << 10;; until *= 2) {
    auto value = JsonScanner::Value::none;
    while (scanner.offset() < until && (value = scanner.next()) != JsonScanner::Value::none) {
      outline.add(value, scanner.path());
    }
    const bool ended = value == JsonScanner::Value::none && scanner.offset() < until;
    if (Choice choice = choose(outline, options, find_essentials); choice.certain || ended) {
      return std::move(choice.layout);
    }
  }
}

}  // namespace pricefeed
