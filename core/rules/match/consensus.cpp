#include "rules/match/consensus.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "model/size_parser.hpp"
#include "rules/match/alignment.hpp"
#include "rules/match/clues.hpp"
#include "rules/match/title.hpp"

namespace pricefeed {

namespace {

Title title_of(std::string_view text) {
  Title title;
  title.assign(searchable(with_standard_amounts(text)));
  return title;
}

/// How the words of one title fare in another. Amounts are left out, since sizes are compared by themselves.
struct Overlap {
  int words = 0;
  int shared_words = 0;
  std::size_t letters = 0;
  std::size_t shared_letters = 0;
  bool shares_code = false;

  Overlap(const ShopDescription& one, const Title& other, const Title& brand) {
    const Title& title = one.words;
    for (const Title::Word& word : title.words) {
      const bool is_cut_off = word.end == title.text.size() && is_marked_as_cut_off(one.title);
      if (brand.has_word(title[word]) || (word.is_measure && !size_in_title(title[word]).empty())) {
        continue;
      }
      const bool is_shared = other.has_word(title[word]) || ((is_cut_off || !word.has_digit) &&
                                                             has_akin_word(other, title[word], is_cut_off));
      ++words;
      letters += word.size();
      shared_words += is_shared ? 1 : 0;
      shared_letters += is_shared ? word.size() : 0;
      shares_code = shares_code || (is_shared && is_model_code(word) && word.size() >= 5);
    }
  }

  bool is_telling() const {
    return shares_code || (words > 0 && shared_words == words) ||
           (shared_words >= 2 && 2 * shared_letters >= letters);
  }
  double share() const {
    return letters > 0 ? static_cast<double>(shared_letters) / static_cast<double>(letters) : 0;
  }
};

/// True for `Case Fono 8` and `Dock for Fono 8` beside `Fono 8`, which has no word of what comes before
/// `for`.
bool is_accessory_to(const Title& title, const Title& other) {
  if (!title.words.empty() && accessory_word_in(title) == title[title.words.front()] &&
      accessory_word_in(other).empty()) {
    return true;
  }
  const auto start = std::span(title.words).first(std::min<std::size_t>(title.words.size() / 2, 3));
  const auto leads = [](const Title& one, const Title::Word& word) { return leads_to_host(one[word]); };
  const auto preposition = std::ranges::find_if(start, std::bind_front(leads, std::cref(title)));
  return preposition != start.end() &&
         std::ranges::none_of(other.words, std::bind_front(leads, std::cref(other))) &&
         std::none_of(start.begin(), preposition,
                      [&](const Title::Word& word) { return has_akin_word(other, title[word], false); });
}

/// Whether each of the two names a brand that the other has nowhere.
bool have_other_brands(const ShopDescription& one, const ShopDescription& other) {
  const auto is_unknown_to = [](const ShopDescription& witness, const std::string& brand) {
    const Title name = title_of(brand);
    return !name.words.empty() &&
           !title_of(witness.brand + " " + witness.title).has_word(name[name.words.front()]);
  };
  return one.brand != other.brand && is_unknown_to(one, other.brand) && is_unknown_to(other, one.brand);
}

/// From 0 for titles that do not agree, to 1 for those with the same words.
double agreement_of(const ShopDescription& one, const ShopDescription& other, const Title& brand) {
  if (one.words.text == other.words.text) {
    return 1;
  }
  // A pack of a thing that has no amount is known by its count alone.
  const bool is_other_pack =
      one.size.amount_e6 == 0 && other.size.amount_e6 == 0 && differ_in_pieces(one.size, other.size);
  const Overlap there(one, other.words, brand);
  const Overlap back(other, one.words, brand);
  const bool agree = (there.is_telling() || back.is_telling()) && !is_other_pack &&
                     !is_accessory_to(one.words, other.words) && !is_accessory_to(other.words, one.words) &&
                     !have_other_brands(one, other);
  return agree ? (there.share() + back.share()) / 2 : 0;
}

/// The spelling that most of them use of the value that most of them have. Of equals, that of the first.
std::string commonest(std::span<const ShopDescription* const> testimonies,
                      std::string ShopDescription::*field) {
  std::map<std::string, int> by_value;
  std::map<std::string_view, int> by_spelling;
  for (const ShopDescription* one : testimonies) {
    by_value[folded(one->*field)] += (one->*field).empty() ? 0 : 1;
    ++by_spelling[one->*field];
  }
  return (*std::ranges::max_element(testimonies, {}, [&](const ShopDescription* one) {
           return std::pair(by_value[folded(one->*field)], by_spelling[one->*field]);
         }))->*field;
}

bool is_in_mixed_case(std::string_view text) {
  return text != ascii_lower(text) && text != ascii_upper(text);
}

/// Some shops shorten their titles without a mark. Then the last word is only the start of another title's
/// word.
bool is_cut_off(const ShopDescription& one, std::span<const ShopDescription* const> all) {
  constexpr std::size_t shortest_limit = 25;
  const Title& title = one.words;
  const auto completes_it = [&](const ShopDescription* other) {
    const std::string_view last = title[title.words.back()];
    const bool goes_on = other->title.size() > one.title.size() && other->title.starts_with(one.title);
    return !other->words.has_word(last) &&
           (goes_on || (last.size() >= 2 && has_akin_word(other->words, last, true)));
  };
  return is_marked_as_cut_off(one.title) || (one.title.size() >= shortest_limit && !title.words.empty() &&
                                             std::ranges::any_of(all, completes_it));
}

template <class Items, class Counts>
std::int64_t count_shops(const Items& testimonies, const Counts& counts) {
  std::set<std::int64_t> shops;
  for (const ShopDescription* one : testimonies) {
    counts(*one) ? void(shops.insert(one->shop)) : void();
  }
  return std::ssize(shops);
}

std::vector<const ShopDescription*> pointers_to(std::span<const ShopDescription> testimonies) {
  std::vector<const ShopDescription*> all;
  std::ranges::transform(testimonies, std::back_inserter(all),
                         [](const ShopDescription& one) { return &one; });
  return all;
}

std::int64_t shops_stating(const Size& size, std::span<const ShopDescription* const> all, bool or_near) {
  return count_shops(all, [&](const ShopDescription& one) {
    const SizeFit fit = fit_of(one.size, size);
    return fit == SizeFit::same || (or_near && fit == SizeFit::near);
  });
}

/// Of sizes that as many shops state, the smaller.
Size size_of_most(std::span<const ShopDescription* const> all) {
  const auto best = std::ranges::max_element(all, {}, [&](const ShopDescription* one) {
    const Size& size = one->size;
    return std::tuple(shops_stating(size, all, false), shops_stating(size, all, true), -size.count,
                      -size.amount_e6, size.unit);
  });
  return best != all.end() ? (*best)->size : Size{};
}

}  // namespace

bool is_public_gtin(MatchKey gtin) {
  constexpr MatchKey eight_digits = 100'000'000;
  const std::string digits = fmt::format("{:014}", gtin);
  const std::string body = std::to_string(gtin / 10);
  const bool is_filler = body.find_first_not_of(body.front()) == std::string::npos ||
                         body.find_first_not_of('0', 1) == std::string::npos ||
                         std::string_view("1234567890123 9876543210987").find(body) != std::string_view::npos;
  if (gtin < eight_digits) {
    return !is_filler && digits[6] != '0' && digits[6] != '2';
  }
  const std::string_view prefix = std::string_view(digits).substr(1, 2);
  constexpr auto restricted = std::to_array<std::string_view>({"02", "04", "05", "98", "99"});
  return !is_filler && digits[0] != '9' && prefix[0] != '2' && std::ranges::count(restricted, prefix) == 0;
}

ShopDescription::ShopDescription(std::int64_t its_shop, const Article& article, std::string its_category)
    : shop(its_shop),
      title(article.title),
      brand(article.brand),
      category(std::move(its_category)),
      size(size_of(article.title, article.content)),
      words(title_of(article.title)) {}

Consensus::Consensus(std::span<const ShopDescription> testimonies) {
  std::vector<const ShopDescription*> all = pointers_to(testimonies);
  std::erase_if(all, [](const ShopDescription* one) { return one->words.text.empty(); });
  if (all.empty()) {
    return;
  }
  size_ = size_of_most(all);
  brand_ = title_of(commonest(all, &ShopDescription::brand));
  const auto agree = [&](const ShopDescription& one, const ShopDescription& other) {
    return !contradict(one.size, size_) && !contradict(other.size, size_) &&
           agreement_of(one, other, brand_) > 0;
  };
  const ShopDescription& centre = **std::ranges::max_element(all, {}, [&](const ShopDescription* one) {
    return std::pair(count_shops(all, [&](const ShopDescription& other) { return agree(*one, other); }),
                     std::string_view(one->words.text));
  });
  std::ranges::copy_if(all, std::back_inserter(party_),
                       [&](const ShopDescription* one) { return agree(centre, *one); });
  find_reuse(testimonies);
  if (const auto outsider =
          std::ranges::find_if(all, [&](const ShopDescription* one) { return !agree(centre, *one); });
      dispute_.empty() && outsider != all.end()) {
    dispute_ = {&centre, *outsider};
  }
}

void Consensus::find_reuse(std::span<const ShopDescription> testimonies) {
  std::map<std::int64_t, std::vector<const ShopDescription*>> unrelated_by_shop;
  for (const ShopDescription& one : testimonies) {
    for (const ShopDescription& other : testimonies) {
      if (one.shop == other.shop && &one < &other && agreement_of(one, other, brand_) == 0) {
        unrelated_by_shop.try_emplace(one.shop, std::vector{&one, &other});
        dispute_ = dispute_.empty() ? unrelated_by_shop.at(one.shop) : dispute_;
      }
    }
  }
  const std::int64_t shops =
      count_shops(pointers_to(testimonies), [](const ShopDescription&) { return true; });
  is_placeholder_ = std::ssize(unrelated_by_shop) >= std::max<std::int64_t>(2, (shops + 1) / 2);
}

std::int64_t Consensus::count_agreeing_shops() const {
  return count_shops(party_, [](const ShopDescription&) { return true; });
}

std::optional<MatchKind> Consensus::objection_to(const ShopDescription& offer) const {
  const auto agrees = [&](const ShopDescription* member) { return agreement_of(offer, *member, brand_) > 0; };
  return contradict(offer.size, size_) ? std::optional(MatchKind::other_size)
         : !offer.words.text.empty() && std::ranges::none_of(party_, agrees)
             ? std::optional(MatchKind::other_article)
             : std::nullopt;
}

std::optional<Size> size_that_outvotes(const Size& size, std::span<const ShopDescription> testimonies) {
  const std::vector<const ShopDescription*> all = pointers_to(testimonies);
  const bool is_disputed = std::ranges::any_of(
      testimonies, [&](const ShopDescription& one) { return contradict(size, one.size); });
  const Size usual = is_disputed ? size_of_most(all) : size;
  return contradict(size, usual) &&
                 shops_stating(usual, all, true) > std::max<std::int64_t>(shops_stating(size, all, true), 1)
             ? std::optional(usual)
             : std::nullopt;
}

// The title is a whole one with the usual size, and of those the one that is most like the others.
Offer name_product(std::span<const ShopDescription* const> offers) {
  const Size size = size_of_most(offers);
  const auto merit = [&](const ShopDescription* one) {
    double likeness = 0;
    for (const ShopDescription* other : offers) {
      likeness += agreement_of(*one, *other, {});
    }
    return std::tuple(!is_cut_off(*one, offers), fit_of(size_in_title(one->title), size) == SizeFit::same,
                      std::lround(1000 * likeness),
                      std::ranges::count(offers, one->title, &ShopDescription::title),
                      is_in_mixed_case(one->title), -std::ssize(one->title), std::string_view(one->title));
  };
  std::vector<const ShopDescription*> named(offers.begin(), offers.end());
  std::iter_swap(named.begin(), std::ranges::max_element(named, {}, merit));
  Offer product;
  product.title = named.front()->title;
  product.brand = commonest(named, &ShopDescription::brand);
  product.category = commonest(named, &ShopDescription::category);
  return product;
}

}  // namespace pricefeed
