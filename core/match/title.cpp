#include "match/title.hpp"

#include <algorithm>
#include <array>

#include "match/searchable.hpp"
#include "model/text.hpp"

namespace pricefeed {
namespace {

bool is_numeric(char c) {
  return is_digit(c) || c == '.';
}

std::string run_together(std::string words) {
  std::erase_if(words, [](char c) { return c == ' ' || c == '-'; });
  return words;
}

}  // namespace

std::string words_of(const Article& article, const BrandAliases& aliases) {
  std::string words = searchable(article.title);
  std::string brand = searchable(article.brand);
  aliases.unify(words);
  aliases.unify(brand);
  // Of `Sony Europe B.V.` only the first word is the brand.
  brand.resize(std::min(brand.size(), brand.find(' ')));
  const std::string mpn = searchable(article.mpn);
  const std::string text = run_together(words);
  words.resize(
      std::min(words.size(), Title::longest - std::min(Title::longest / 2, mpn.size() + brand.size())));
  const auto is_new = [&](const std::string& more) {
    return text.find(run_together(more)) == std::string::npos;
  };
  return (is_new(brand) ? brand + " " : "") + words + (is_new(mpn) ? " " + mpn : "");
}

void Title::assign(std::string_view searchable_words) {
  text.clear();
  edges.clear();
  words.clear();
  Edge edge = Edge::space;
  for (const char c : searchable_words.substr(0, longest)) {
    if (c == ' ' || c == '-') {
      edge = c == ' ' ? Edge::space : Edge::word;
      continue;
    }
    if (edge != Edge::none) {
      words.push_back({text.size()});
    }
    edges.push_back(edge == Edge::none && is_numeric(c) != is_numeric(text.back()) ? Edge::run : edge);
    text += c;
    words.back().end = text.size();
    words.back().has_digit = words.back().has_digit || is_digit(c);
    edge = Edge::none;
  }
  edges.push_back(Edge::space);
  for (Word& word : words) {
    const std::size_t unit = end_of_run(word.begin);
    word.is_measure = is_digit(text[word.begin]) && edges[word.begin] == Edge::space && unit < word.end &&
                      unit - word.begin <= 4 && word.end - unit <= 4 && end_of_run(unit) == word.end;
  }
  quantity = find_quantity();
}

std::size_t Title::end_of_run(std::size_t begin) const {
  std::size_t end = std::min(begin + 1, text.size());
  while (edges[end] == Edge::none) {
    ++end;
  }
  return end;
}

void Title::add_keys(std::vector<Hash>& keys) const {
  for (std::size_t at = 0; at < words.size(); ++at) {
    keys.push_back(hash_of((*this)[words[at]]));
    if (at > 0) {
      keys.push_back(hash_of(part(words[at - 1].begin, words[at].end)));
    }
  }
  for (std::size_t begin = 0; begin < text.size(); begin = end_of_run(begin)) {
    bool has_number = false;
    for (std::size_t runs = 0, end = begin; runs < 3 && end < text.size(); ++runs) {
      has_number = has_number || is_digit(text[end]);
      end = end_of_run(end);
      if (has_number && end - begin >= 4 && end - begin <= 12) {
        keys.push_back(hash_of(part(begin, end)));
      }
    }
  }
}

std::int64_t Title::find_quantity() const {
  constexpr auto packs = std::to_array<std::string_view>({"pack", "pk", "pcs", "stuks", "stuck"});
  for (std::size_t begin = 0; begin < text.size(); begin = end_of_run(begin)) {
    const std::size_t end = end_of_run(begin);
    const std::string_view run = part(begin, end);
    const std::string_view after = part(end, text.size());
    const std::string_view before = part(0, begin);
    if (run.starts_with("twinpack") || (run == "twin" && after.starts_with("pack"))) {
      return 2;
    }
    if (is_digit(run.front()) && edges[begin] >= Edge::word &&
        (std::ranges::count(packs, part(end, end_of_run(end))) > 0 || after.starts_with("erpack") ||
         before.ends_with("packof") || before.ends_with("setof") ||
         (begin == 0 && part(end, end_of_run(end)) == "x"))) {
      return parse_integer(run).value_or(1);
    }
  }
  return 1;
}

bool is_same_article(const Article& before, const Article& after) {
  if (before.keys.gtin != 0 && after.keys.gtin != 0) {
    return before.keys.gtin == after.keys.gtin;
  }
  if (before.keys.part != 0 && after.keys.part != 0 &&
      run_together(searchable(before.mpn)) != run_together(searchable(after.mpn))) {
    return false;
  }
  // Words may come or go. One that replaces another could be a colour or a size.
  Title shorter;
  Title longer;
  shorter.assign(searchable(before.title));
  longer.assign(searchable(after.title));
  if (shorter.text.size() > longer.text.size()) {
    std::swap(shorter, longer);
  }
  const auto is_kept = [&](const Title::Word& word) {
    for (std::size_t at = 0; (at = longer.text.find(shorter[word], at)) != std::string::npos; ++at) {
      if (longer.edges[at] != Title::Edge::none && longer.edges[at + word.size()] != Title::Edge::none) {
        return true;
      }
    }
    return false;
  };
  return shorter.text == longer.text ||
         (!shorter.text.empty() && std::ranges::all_of(shorter.words, is_kept) &&
          shorter.quantity == longer.quantity &&
          (longer.text.starts_with(shorter.text) || 2 * shorter.text.size() > longer.text.size()));
}

}  // namespace pricefeed
