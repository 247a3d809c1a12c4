#include "rules/match/title_index.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace pricefeed {
namespace {

/// At most this many postings are read for one title, those of the rarest keys first.
constexpr std::size_t budget = 2000;

/// A small catalogue is taken for a sample of one this much larger, in which its words are not so common.
constexpr float unseen_products = 300;

std::uint8_t tag_of(Hash key_or_posting) {
  return static_cast<std::uint8_t>(key_or_posting);
}

}  // namespace

void TitleIndex::add(std::string_view product, std::string_view words, Filled filled) {
  if (entries_.size() == Row{1} << 24) {
    throw std::length_error("titles are matched against sixteen million products at most");
  }
  entries_.push_back({texts_.add(product), texts_.add(words.substr(0, Title::longest)), filled});
}

void TitleIndex::add(std::string_view product, const Article& article, const BrandAliases& aliases,
                     bool has_gtin) {
  add(product, words_of(article, aliases), {has_gtin, !article.brand.empty(), !article.mpn.empty()});
  add_brand(searchable(article.brand));
}

void TitleIndex::add_brand(std::string words) {
  if (words.size() >= 2) {
    brands_.insert(hash_of(run_together(std::move(words))));
  }
}

template <class Visit>
void TitleIndex::for_each_key(const Visit& visit) const {
  Title title;
  std::vector<Hash> keys;
  for (Row row = 0; row < entries_.size(); ++row) {
    title.assign(words(row));
    title.fill_keys(keys);
    for (const Hash key : keys) {
      fetch_ahead(&starts_[bucket_of(key)]);
    }
    for (const Hash key : keys) {
      visit(key, row);
    }
  }
}

void TitleIndex::seal() {
  starts_ = LargeArray<std::uint32_t>(std::bit_ceil(entries_.size() * 6 + 100'000) + 1, 0);
  for_each_key([&](Hash key, Row) { ++starts_[bucket_of(key)]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  postings_ = LargeArray<Posting>(starts_[starts_.size() - 1], 0);
  for_each_key([&](Hash key, Row row) { postings_[--starts_[bucket_of(key)]] = row << 8 | tag_of(key); });
  for (std::size_t bucket = 0; bucket + 1 < starts_.size(); ++bucket) {
    const std::span<Posting> shared(postings_.begin() + starts_[bucket],
                                    postings_.begin() + starts_[bucket + 1]);
    if (!std::ranges::is_sorted(shared, {}, tag_of)) {
      std::ranges::stable_sort(shared, {}, tag_of);
    }
  }
}

std::span<const TitleIndex::Posting> TitleIndex::postings_of(Hash key) const {
  const Posting* begin = postings_.begin() + starts_[bucket_of(key)];
  const Posting* end = postings_.begin() + starts_[bucket_of(key) + 1];
  if (begin != end && tag_of(*begin) == tag_of(key) && tag_of(end[-1]) == tag_of(key)) {
    return {begin, end};
  }
  return {std::ranges::lower_bound(begin, end, tag_of(key), {}, tag_of),
          std::ranges::upper_bound(begin, end, tag_of(key), {}, tag_of)};
}

float TitleIndex::rarity_among(std::size_t products) const {
  return 1 - std::log(static_cast<float>(products)) /
                 std::log(static_cast<float>(entries_.size()) + unseen_products);
}

float TitleIndex::rarity(std::string_view word) const {
  const std::size_t products = postings_of(hash_of(word)).size();
  return products == 0 ? 0 : rarity_among(products);
}

std::vector<TitleIndex::Row> TitleIndex::candidates(const Title& title, std::size_t most,
                                                    const std::function<bool(Row)>& is_wanted) const {
  std::vector<Hash> keys;
  title.fill_keys(keys);
  for (const Hash key : keys) {
    fetch_ahead(&starts_[bucket_of(key)]);
  }
  std::vector<std::span<const Posting>> lists;
  std::ranges::transform(keys, std::back_inserter(lists), [&](Hash key) { return postings_of(key); });
  std::ranges::stable_sort(lists, {}, &std::span<const Posting>::size);

  struct Tally {
    Row row;
    float score;
  };
  std::vector<Tally> tallies;
  // A hash table of positions in `tallies`, from 1.
  std::array<std::uint16_t, std::bit_ceil(2 * budget)> places{};
  std::size_t read = 0;
  for (const std::span<const Posting> list : lists) {
    if (list.empty() || (read += list.size()) > budget) {
      continue;
    }
    const float weight = rarity_among(list.size());
    for (const Posting posting : list) {
      const Row row = posting >> 8;
      std::size_t place = (row * 0x9E3779B1U >> 16) % places.size();
      while (places[place] != 0 && tallies[places[place] - 1U].row != row) {
        place = (place + 1) % places.size();
      }
      if (places[place] == 0) {
        tallies.push_back({row, 0});
        places[place] = static_cast<std::uint16_t>(tallies.size());
      }
      tallies[places[place] - 1U].score += weight;
    }
  }
  if (is_wanted) {
    std::erase_if(tallies, [&](const Tally& tally) { return !is_wanted(tally.row); });
  }
  const auto best_end = tallies.begin() + std::min(std::ssize(tallies), static_cast<std::ptrdiff_t>(most));
  // Of two that share as much, the shorter has less that the title lacks.
  std::partial_sort(tallies.begin(), best_end, tallies.end(), [&](const Tally& one, const Tally& other) {
    return one.score != other.score
               ? one.score > other.score
               : std::pair(words(one.row).size(), one.row) < std::pair(words(other.row).size(), other.row);
  });
  std::vector<Row> rows;
  std::transform(tallies.begin(), best_end, std::back_inserter(rows),
                 [](const Tally& tally) { return tally.row; });
  return rows;
}

}  // namespace pricefeed
