#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A source is where a value comes from: a column, a JSON key, a record's child element or attribute, or an
// XPath.
namespace pricefeed {

/// The form in which names are compared, so that `Image Link`, `image_link` and `g:image_link` are one.
std::string name_key(std::string_view name);

/// A table's columns, where those that share a name are told apart as `Prijs#1` and `Prijs#2`.
std::vector<std::string> numbered_columns(std::span<const std::string> names);

/// Whether a source is more than a name when the feed is XML.
bool is_xpath(std::string_view source);

/// The child or attribute at which an XPath starts; empty when it could start anywhere.
std::string_view first_step(std::string_view xpath);

/// Some feeds give a field as a pair: its name under one of these, and its `value` beside it.
inline bool is_label_name(std::string_view name) {
  return name == "name" || name == "key" || name == "code" || name == "attribute_code";
}
inline constexpr std::size_t longest_label = 60;

/// A source that is a name. It may end in `*`, for all names that start so, or hold `$country`, which is any
/// text when no country is set.
class NamePattern {
 public:
  NamePattern(std::string_view source, std::string_view country);

  bool matches(std::string_view key) const;
  bool is_exact() const { return !wild_; }
  const std::string& start() const { return start_; }

 private:
  std::string start_;
  std::string end_;
  bool wild_ = false;
};

/// Tells a reader which sources want the values of each name that it meets.
class SourceFinder {
 public:
  /// An empty source wants none, and one with a `*` wants none of those that are `ignored`.
  SourceFinder(const std::vector<std::string>& sources, std::string_view country,
               const std::vector<std::string>& ignored);

  const std::vector<std::size_t>& wanting(std::string_view name);

  /// The sorted names that `wanting` was asked about, up to a limit.
  std::vector<std::string> names() const;

 private:
  std::vector<NamePattern> patterns_;
  std::vector<std::string> ignored_keys_;
  struct Name {
    std::string text;
    std::vector<std::size_t> sources;
    Name* next = nullptr;  ///< The one that followed it last time, and most likely does again.
  };

  std::map<std::string, Name, std::less<>> known_;
  Name* last_ = nullptr;
  std::vector<std::size_t> unremembered_;
};

}  // namespace pricefeed
