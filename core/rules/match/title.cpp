#include "rules/match/title.hpp"

#include <algorithm>
#include <array>

#include "base/text/text.hpp"
#include "model/size_parser.hpp"
#include "rules/match/alignment.hpp"

namespace pricefeed {

std::string run_together(std::string words) {
  std::erase_if(words, [](char c) { return c == ' ' || c == '-'; });
  return words;
}

std::string searchable(std::string_view text) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  const std::string plain = std::ranges::all_of(text, is_ascii) ? ascii_lower(text) : without_accents(text);
  std::string words;
  words.reserve(plain.size());
  char gap = 0;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char c = plain[at];
    if ((c == '.' || c == ',') && at > 0 && is_digit(plain[at - 1]) && is_digit(plain[at + 1])) {
      const bool is_just_zero = plain[at + 1] == '0' && !is_digit(plain[at + 2]);
      is_just_zero ? void(++at) : words.push_back('.');
    } else if (c == '+' && at > 0 && is_digit(plain[at - 1]) && plain[at + 1] <= ' ') {  // `S8+`
      words += " plus";
    } else if (is_letter(c) || is_digit(c) || !is_ascii(static_cast<unsigned char>(c))) {
      if (gap != 0 && !words.empty()) {
        words += gap;
      }
      words += c;
      gap = 0;
    } else {
      gap = c <= ' ' || gap == ' ' ? ' ' : '-';
    }
  }
  return words;
}

std::string brand_word(const Article& article, const BrandAliases& aliases) {
  std::string brand = searchable(article.brand);
  aliases.unify(brand);
  return brand.substr(0, brand.find(' '));
}

std::string words_of(const Article& article, const BrandAliases& aliases) {
  std::string words = searchable(with_standard_amounts(article.title));
  if (!article.content.empty() && size_in_title(words).empty()) {
    words += " " + searchable(with_standard_amounts(to_string(article.content)));
  }
  aliases.unify(words);
  const std::string brand = brand_word(article, aliases);
  const std::string mpn = searchable(article.mpn);
  const std::string text = run_together(words);
  words.resize(
      std::min(words.size(), Title::longest - std::min(Title::longest / 2, mpn.size() + brand.size())));
  const auto is_new = [&](const std::string& more) {
    return text.find(run_together(more)) == std::string::npos;
  };
  return (is_new(brand) ? brand + " " : "") + words + (is_new(mpn) ? "\t" + mpn : "");
}

void Title::assign(std::string_view searchable_words) {
  const auto is_numeric = [](char c) { return is_digit(c) || c == '.'; };
  text.clear();
  edges.clear();
  words.clear();
  name_size = longest;
  Edge edge = Edge::space;
  for (const char c : searchable_words.substr(0, longest)) {
    if (c == ' ' || c == '-' || c == '\t') {
      edge = c == '-' ? Edge::word : Edge::space;
      name_size = c == '\t' ? text.size() : name_size;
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
  name_size = std::min(name_size, text.size());
  for (Word& word : words) {
    const std::size_t unit = end_of_run(word.begin);
    word.is_measure = is_digit(text[word.begin]) && edges[word.begin] == Edge::space && unit < word.end &&
                      unit - word.begin <= 4 && word.end - unit <= 4 && end_of_run(unit) == word.end;
  }
}

bool Title::has_word(std::string_view word) const {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at) {
    if (edges[at] != Edge::none && edges[at + word.size()] != Edge::none) {
      return true;
    }
  }
  return false;
}

bool Title::holds(std::string_view piece) const {
  return std::less_equal()(text.data(), piece.data()) && std::less()(piece.data(), text.data() + text.size());
}

std::string Title::words_around(std::string_view piece) const {
  if (!holds(piece)) {
    return std::string(piece.substr(0, piece.find('\t')));
  }
  auto begin = static_cast<std::size_t>(piece.data() - text.data());
  const std::size_t end = begin + piece.size();
  while (edges[begin] != Edge::space) {
    --begin;
  }
  std::string spelt;
  for (std::size_t at = begin; at < end || edges[at] != Edge::space; ++at) {
    if (at > begin && edges[at] >= Edge::word) {
      spelt += edges[at] == Edge::space ? ' ' : '-';
    }
    spelt += text[at];
  }
  return spelt;
}

std::size_t Title::end_of_run(std::size_t begin) const {
  std::size_t end = std::min(begin + 1, text.size());
  while (edges[end] == Edge::none) {
    ++end;
  }
  return end;
}

void Title::fill_keys(std::vector<Hash>& keys) const {
  keys.clear();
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
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

bool names_variant(std::string_view word) {
  constexpr auto variants = std::to_array<std::string_view>({"plus", "pro", "max", "mini", "lite", "xl"});
  return std::ranges::count(variants, word) > 0;
}

bool leads_to_host(std::string_view word) {
  constexpr auto prepositions =
      std::to_array<std::string_view>({"for", "fits", "voor", "fur", "pour", "para"});
  return std::ranges::count(prepositions, word) > 0;
}

bool is_marked_as_cut_off(std::string_view title) {
  return title.ends_with("..") || title.ends_with(". .") || title.ends_with("…");
}

Difference difference_of(const Title& one, const Title& other) {
  std::size_t begin = 0;
  while (begin < std::min(one.name_size, other.name_size) &&
         one.part(begin, one.end_of_run(begin)) == other.part(begin, other.end_of_run(begin))) {
    begin = one.end_of_run(begin);
  }
  std::size_t end = one.name_size;
  std::size_t other_end = other.name_size;
  for (std::size_t at = end, in_other = other_end;
       std::min(at, in_other) > begin && one.text[--at] == other.text[--in_other];) {
    if (one.edges[at] != Title::Edge::none && other.edges[in_other] != Title::Edge::none) {
      end = at;
      other_end = in_other;
    }
  }
  return {one.part(begin, end), other.part(begin, other_end), begin};
}

bool is_same_article(const Article& before, const Article& after) {
  if (before.keys.gtin != 0 && after.keys.gtin != 0) {
    return before.keys.gtin == after.keys.gtin;
  }
  if (before.keys.part != 0 && after.keys.part != 0 &&
      run_together(searchable(before.mpn)) != run_together(searchable(after.mpn))) {
    return false;
  }
  // Most words may come or go. One that replaces another could be a colour or a size.
  Title shorter;
  Title longer;
  shorter.assign(searchable(with_standard_amounts(before.title)));
  longer.assign(searchable(with_standard_amounts(after.title)));
  if (shorter.text.size() > longer.text.size()) {
    std::swap(shorter, longer);
  }
  const auto is_kept = [&](const Title::Word& word) {
    return std::ranges::any_of(longer.words, [&](const Title::Word& own) {
      const bool may_be_typo = !word.has_digit && !own.has_digit && std::min(word.size(), own.size()) >= 6;
      return shorter[word] == longer[own] || (may_be_typo && differ_by_a_typo(shorter[word], longer[own]));
    });
  };
  const auto telling_words = [](const Title& title) {
    return std::ranges::count_if(title.words, [&](const Title::Word& word) {
      return names_variant(title[word]) || (leads_to_host(title[word]) && 2 * word.begin < title.text.size());
    });
  };
  const Difference difference = difference_of(shorter, longer);
  return shorter.text == longer.text || difference.in_one == difference.in_other ||
         (!shorter.text.empty() && std::ranges::all_of(shorter.words, is_kept) &&
          !differ_in_pieces(size_in_title(before.title), size_in_title(after.title)) &&
          telling_words(shorter) == telling_words(longer) &&
          (longer.text.starts_with(shorter.text) || 2 * shorter.text.size() > longer.text.size()));
}

}  // namespace pricefeed
