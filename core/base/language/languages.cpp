#include "base/language/languages.hpp"

#include <algorithm>

#include <toml++/toml.h>

#include "base/os/build_info.hpp"
#include "base/text/text.hpp"

namespace pricefeed {
namespace {

Language read_language(const EmbeddedFile& file) {
  Language language;
  for (const auto& [table_name, table] : toml::parse(file.text, file.name)) {
    for (const auto& [key, list] : table.ref<toml::table>()) {
      std::vector<std::string>& words = language.tables[std::string(table_name)][std::string(key)];
      for (const toml::node& word : list.ref<toml::array>()) {
        words.push_back(word.ref<std::string>());
      }
    }
  }
  return language;
}

}  // namespace

const std::vector<std::string>& Language::words(std::string_view table, std::string_view key) const {
  static const std::vector<std::string> none;
  const auto found = tables.find(table);
  return found != tables.end() && found->second.contains(key) ? found->second.find(key)->second : none;
}

const std::vector<Language>& languages() {
  static const std::vector<Language> all = [] {
    std::vector<Language> read;
    for (const EmbeddedFile& file : build_info::languages()) {
      read.insert(file.name == "en.toml" ? read.begin() : read.end(), read_language(file));
    }
    return read;
  }();
  return all;
}

std::vector<std::string> words_in_all_languages(std::string_view table, std::string_view key) {
  std::vector<std::string> words;
  for (const Language& language : languages()) {
    std::ranges::transform(language.words(table, key), std::back_inserter(words), plain_letters);
  }
  return words;
}

}  // namespace pricefeed
