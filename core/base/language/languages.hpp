#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

/// One file of config/languages. That folder's README explains the tables.
struct Language {
  using Table = std::map<std::string, std::vector<std::string>, std::less<>>;

  /// The words as the file has them. Empty if it lacks the table or the key.
  const std::vector<std::string>& words(std::string_view table, std::string_view key) const;

  std::map<std::string, Table, std::less<>> tables;
};

/// English comes first.
const std::vector<Language>& languages();

/// The words under that key in all languages, in plain letters.
std::vector<std::string> words_in_all_languages(std::string_view table, std::string_view key);

}  // namespace pricefeed
