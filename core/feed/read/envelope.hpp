#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

/// Whether a list of so many paths takes this one too. Objects that are keyed by ids give a path each, and
/// must leave room for what comes after them.
bool has_room(std::size_t paths, std::string_view path);

/// What a feed has outside its records, such as a page number, another list or a line above a CSV header. Its
/// paths are joined with slashes in all formats, and an attribute is a step like any other.
class Envelope {
 public:
  struct Value {
    std::string text;  ///< The first at its path, cut short.
    std::int64_t count = 0;
  };

  /// Notes an element or object.
  void add_group(std::string_view path);
  void add_value(std::string_view path, std::string_view text);

  const std::map<std::string, std::int64_t, std::less<>>& groups() const { return groups_; }
  const std::map<std::string, Value, std::less<>>& values() const { return values_; }

  /// The names of the values within that group, with dots between their steps.
  std::vector<std::string> fields_of(const std::string& group) const;

  /// How many records the feed has. A product with variants counts once.
  std::int64_t records = 0;

  /// The address that the feed gives for its next page, if any.
  std::string next_page;

 private:
  std::map<std::string, std::int64_t, std::less<>> groups_;
  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace pricefeed
