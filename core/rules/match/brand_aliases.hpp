#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

/// Names that are one brand, such as HP and Hewlett-Packard.
class BrandAliases {
 public:
  /// Each line is a brand's names, with tabs between them.
  explicit BrandAliases(std::string_view lines = "");

  /// All names of the brand, the given one included.
  std::vector<std::string> names_of(const std::string& brand) const;

  /// Puts each brand's first name in the place of its others, in text that `searchable` has made.
  void unify(std::string& words) const;

  /// Each brand's first name, as `searchable` words.
  std::vector<std::string> first_names() const;

 private:
  struct Phrase {
    std::string words;
    std::string first_name;
  };

  std::map<std::string, std::vector<std::string>> by_folded_name_;
  std::multimap<std::string, Phrase, std::less<>> by_first_word_;
};

}  // namespace pricefeed
