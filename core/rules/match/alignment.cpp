#include "rules/match/alignment.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "model/size_parser.hpp"

namespace pricefeed {
namespace {

using Edge = Title::Edge;

/// The edges that two titles have at one end of a common stretch.
struct Edges {
  Edges(Edge one, Edge other) : weaker(std::min(one, other)), stronger(std::max(one, other)) {}

  Edge weaker;
  Edge stronger;
};

/// Whether a common stretch is more than chance. The less cleanly it starts and ends, the longer it has to
/// be.
bool is_telling(std::string_view stretch, Edges start, Edges end, bool is_one_word) {
  const std::size_t size = stretch.size();
  if (std::min(start.weaker, end.weaker) == Edge::none && !is_one_word &&
      std::ranges::none_of(stretch, is_digit)) {
    return false;  // `ultra aa` in `ultra aaa`
  }
  if (start.weaker >= Edge::word && end.weaker >= Edge::word) {
    return true;
  }
  if (start.weaker == Edge::none) {  // `fx820` in `dvpfx820`
    return size >= 5 && end.weaker != Edge::none && !is_digit(stretch.front());
  }
  if (end.weaker != Edge::none) {  // `49` in `ue49mu`
    return size >= 3 || (size == 2 && std::ranges::any_of(stretch, is_digit) &&
                         std::min(start.stronger, end.stronger) >= Edge::word);
  }
  return end.stronger >= Edge::word && size >= (is_digit(stretch.back()) ? 6 : 4);  // `7003b` in `7003bu`
}

/// The length of the longest telling stretch that starts at both places; 0 for none.
std::size_t common_length(const Title& offer, std::size_t in_offer, const Title& product,
                          std::size_t in_product) {
  const Edges start(offer.edges[in_offer], product.edges[in_product]);
  if (start.weaker == Edge::none && start.stronger < Edge::word) {
    return 0;
  }
  const std::string_view rest = product.part(in_product, product.text.size());
  auto size = static_cast<std::size_t>(
      std::ranges::mismatch(rest, offer.part(in_offer, offer.text.size())).in1 - rest.begin());
  std::size_t first_word = 1;
  while (first_word < size && product.edges[in_product + first_word] < Edge::word) {
    ++first_word;
  }
  while (size > 0 &&
         !is_telling(rest.substr(0, size), start,
                     {offer.edges[in_offer + size], product.edges[in_product + size]}, size <= first_word)) {
    --size;
  }
  return size;
}

}  // namespace

void WeighedTitle::assign(std::string_view searchable_words, const TitleIndex& titles) {
  index = &titles;
  Title::assign(searchable_words);
  size = size_in_title(searchable_words.substr(0, searchable_words.find('\t')));
  rarities.clear();
  for (const Word& word : words) {
    rarities.push_back(titles.rarity((*this)[word]));
  }
}

Alignment::Alignment(const WeighedTitle& offer, const WeighedTitle& product) {
  for (std::size_t at = 0; at < product.text.size(); ++at) {
    for (std::size_t in_offer = 0;
         (in_offer = offer.text.find(product.text[at], in_offer)) != std::string::npos; ++in_offer) {
      if (const std::size_t size = common_length(offer, in_offer, product, at); size > 0) {
        for (std::size_t step = 0; step < size; ++step) {
          of_product[at + step] = of_offer[in_offer + step] = true;
        }

        note_codes(offer, product, at, at + size, in_offer);
      }
    }
  }
}

void Alignment::note_codes(const WeighedTitle& offer, const WeighedTitle& product, std::size_t begin,
                           std::size_t end, std::size_t begin_in_offer) {
  const std::vector<Title::Word>& words = product.words;
  for (std::size_t at = 0; at < words.size() && words[at].begin < end; ++at) {
    if (!words[at].has_digit || words[at].end <= begin) {
      continue;
    }
    // A code takes in what is hyphenated to it, and short words before it: `kd-55xf7003`, `g 6660`.
    std::size_t first = at;
    while (first > 0 && first + 2 > at && words[first].begin > begin &&
           (product.edges[words[first].begin] == Edge::word || words[first - 1].size() <= 4)) {
      --first;
    }
    std::size_t last = at;
    while (product.edges[words[last].end] == Edge::word) {
      ++last;
    }
    Code code{0, std::max(begin, words[first].begin), std::min(end, words[last].end), 0};
    if (std::ranges::none_of(product.part(code.begin, code.end), is_digit)) {
      continue;
    }
    code.end_in_offer = begin_in_offer + code.end - begin;
    code.strength = product.rarities[at] *
                    static_cast<float>(std::min<std::size_t>(code.end - code.begin, 8)) /
                    (words[at].is_measure ? 16.F : 8.F);
    const auto keep_better = [&](Code& best) {
      best = std::pair(code.strength, code.end - code.begin) > std::pair(best.strength, best.end - best.begin)
                 ? code
                 : best;
    };
    keep_better(best_code);
    if (code.begin == words[first].begin && code.end == words[last].end &&
        offer.edges[code.end_in_offer] >= Edge::word && !words[at].is_measure) {
      keep_better(whole_code);
    }
  }
}

bool differ_by_a_typo(std::string_view one, std::string_view other) {
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  one.remove_prefix(start);
  other.remove_prefix(start);
  while (!one.empty() && !other.empty() && one.back() == other.back()) {
    one.remove_suffix(1);
    other.remove_suffix(1);
  }
  return std::max(one.size(), other.size()) <= 1 ||
         (one.size() == 2 && std::equal(one.begin(), one.end(), other.rbegin(), other.rend()));
}

bool are_akin(std::string_view one, std::string_view other) {
  const auto [shorter, longer] = std::minmax(one, other, [](auto a, auto b) { return a.size() < b.size(); });
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(shorter, longer).in1 - shorter.begin());
  if (start == shorter.size()) {
    return start >= 3 || start == longer.size();
  }
  return shorter.size() >= 5 && (differ_by_a_typo(one, other) || (start >= 5 && start + 2 >= shorter.size()));
}

bool has_akin_word(const Title& title, std::string_view word, bool is_cut_off) {
  return std::ranges::any_of(title.words, [&](const Title::Word& own) {
    return is_cut_off ? title[own].starts_with(word) : !own.has_digit && are_akin(title[own], word);
  });
}

float share_of(const Title::Word& word, const Alignment::Characters& shared) {
  float count = 0;
  for (std::size_t at = word.begin; at < word.end; ++at) {
    count += shared[at] ? 1.F : 0.F;
  }
  return count / static_cast<float>(word.size());
}

}  // namespace pricefeed
