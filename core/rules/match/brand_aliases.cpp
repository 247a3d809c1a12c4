#include "rules/match/brand_aliases.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "rules/match/title.hpp"

namespace pricefeed {
namespace {

std::string_view first_word(std::string_view words) {
  return words.substr(0, words.find_first_of(" -"));
}

}  // namespace

BrandAliases::BrandAliases(std::string_view lines) {
  for (const std::string_view line : split(lines, "\n")) {
    const std::vector<std::string_view> names = split(line, "\t");
    for (const std::string_view name : names) {
      std::vector<std::string>& known = by_folded_name_[folded(name)];
      known.insert(known.end(), names.begin(), names.end());
      if (const std::string words = searchable(name); name != names.front() && !words.empty()) {
        by_first_word_.emplace(first_word(words), Phrase{words, searchable(names.front())});
      }
    }
  }
}

std::vector<std::string> BrandAliases::names_of(const std::string& brand) const {
  const auto found = by_folded_name_.empty() ? by_folded_name_.end() : by_folded_name_.find(folded(brand));
  return found != by_folded_name_.end() ? found->second : std::vector{brand};
}

std::vector<std::string> BrandAliases::first_names() const {
  std::vector<std::string> names;
  for (const auto& [word, phrase] : by_first_word_) {
    names.push_back(phrase.first_name);
  }
  return names;
}

void BrandAliases::unify(std::string& words) const {
  const auto is_gap = [](char c) { return c == ' ' || c == '-'; };
  const auto same = [&](char one, char other) { return one == other || (is_gap(one) && is_gap(other)); };
  for (std::size_t at = 0; !by_first_word_.empty() && at < words.size();) {
    const std::string_view rest = std::string_view(words).substr(at);
    const Phrase* longest = nullptr;
    for (auto [next, end] = by_first_word_.equal_range(first_word(rest)); next != end; ++next) {
      const std::string& phrase = next->second.words;
      if (std::ranges::equal(rest.substr(0, phrase.size()), phrase, same) &&
          (rest.size() == phrase.size() || is_gap(rest[phrase.size()])) &&
          (longest == nullptr || phrase.size() > longest->words.size())) {
        longest = &next->second;
      }
    }
    if (longest != nullptr) {
      words.replace(at, longest->words.size(), longest->first_name);
    }
    at += (longest != nullptr ? longest->first_name.size() : first_word(rest).size()) + 1;
  }
}

}  // namespace pricefeed
