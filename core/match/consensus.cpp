#include "match/consensus.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "match/title.hpp"
#include "text/text.hpp"

namespace pricefeed {

namespace {

Title title_of(std::string_view text) {
  Title title;
  title.assign(searchable(text));
  return title;
}

/// How the words of one title fare in another.
struct Overlap {
  int words = 0;
  int shared_words = 0;
  std::size_t letters = 0;
  std::size_t shared_letters = 0;
  bool shares_code = false;

  Overlap(const Title& title, const Title& other, const Title& brand) {
    for (const Title::Word& word : title.words) {
      if (brand.has_word(title[word])) {
        continue;
      }
      const bool is_shared = other.has_word(title[word]);
      ++words;
      letters += word.size();
      shared_words += is_shared ? 1 : 0;
      shared_letters += is_shared ? word.size() : 0;
      shares_code = shares_code || (is_shared && word.has_digit && !word.is_measure && word.size() >= 5);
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

/// `Case for Fono 8`, but not `Fono 8 with a case for it`.
bool is_for_something(const Title& title) {
  return std::ranges::any_of(std::span(title.words).first(std::min<std::size_t>(title.words.size() / 2, 3)),
                             [&](const Title::Word& word) { return leads_to_host(title[word]); });
}

/// From 0 for titles that do not agree, to 1 for those with the same words.
double agreement_of(const Title& one, const Title& other, const Title& brand) {
  const Overlap there(one, other, brand);
  const Overlap back(other, one, brand);
  const bool is_same_kind =
      one.quantity == other.quantity && is_for_something(one) == is_for_something(other);
  return is_same_kind && (there.is_telling() || back.is_telling()) ? (there.share() + back.share()) / 2 : 0;
}

/// Whether each of the two names a brand that the other has nowhere.
bool have_other_brands(const Testimony& one, const Testimony& other) {
  const auto is_unknown_to = [](const Testimony& witness, const std::string& brand) {
    const Title name = title_of(brand);
    return !name.words.empty() &&
           !title_of(witness.brand + " " + witness.title).has_word(name[name.words.front()]);
  };
  return one.brand != other.brand && is_unknown_to(one, other.brand) && is_unknown_to(other, one.brand);
}

/// The spelling that most of them use of the value that most of them have. Of equals, that of the first.
std::string commonest(const std::vector<const Testimony*>& testimonies, std::string Testimony::*field) {
  std::map<std::string, int> by_value;
  std::map<std::string_view, int> by_spelling;
  for (const Testimony* one : testimonies) {
    by_value[folded(one->*field)] += (one->*field).empty() ? 0 : 1;
    ++by_spelling[one->*field];
  }
  return (*std::ranges::max_element(testimonies, {}, [&](const Testimony* one) {
           return std::pair(by_value[folded(one->*field)], by_spelling[one->*field]);
         }))->*field;
}

bool is_in_mixed_case(std::string_view text) {
  return text != ascii_lower(text) && text != ascii_upper(text);
}

/// Compares every title with every other.
class Hearing {
 public:
  explicit Hearing(std::span<const Testimony> all) {
    std::set<std::pair<std::int64_t, std::string>> heard;
    for (const Testimony& one : all) {
      if (Title title = title_of(one.title);
          !title.text.empty() && heard.emplace(one.shop, title.text).second) {
        testimonies_.push_back(&one);
        titles_.push_back(std::move(title));
      }
    }
    const Title brand = title_of(testimonies_.empty() ? "" : commonest(testimonies_, &Testimony::brand));
    agreements_.assign(size(), std::vector<double>(size(), 1));
    for (std::size_t one = 0; one < size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        agreements_[one][other] = agreements_[other][one] =
            titles_[one].text == titles_[other].text ? 1
            : have_other_brands(*testimonies_[one], *testimonies_[other])
                ? 0
                : agreement_of(titles_[one], titles_[other], brand);
        if (agreements_[one][other] == 0 && testimonies_[one]->shop == testimonies_[other]->shop) {
          reusing_shops_.try_emplace(testimonies_[one]->shop, other, one);
        }
      }
    }
  }

  std::size_t size() const { return testimonies_.size(); }

  /// How many shops have the GTIN on unrelated articles.
  std::size_t reusing_shops() const { return reusing_shops_.size(); }

  /// The testimony that is most like the others, followed by those that agree with it.
  std::vector<const Testimony*> largest_party(std::string_view present_title) const {
    const auto merit = [&](std::size_t at) {
      const std::string& title = testimonies_[at]->title;
      const std::vector<double>& row = agreements_[at];
      return std::tuple(std::ranges::count_if(row, [](double agreement) { return agreement > 0; }),
                        std::lround(1000 * std::reduce(row.begin(), row.end())),
                        std::ranges::count(testimonies_, title, &Testimony::title), title == present_title,
                        is_in_mixed_case(title), -std::ssize(title), std::string_view(title));
    };
    std::size_t best = 0;
    for (std::size_t at = 1; at < size(); ++at) {
      best = merit(at) > merit(best) ? at : best;
    }
    std::vector party{testimonies_.at(best)};
    for (std::size_t at = 0; at < size(); ++at) {
      if (at != best && agreements_[best][at] > 0) {
        party.push_back(testimonies_[at]);
      }
    }
    return party;
  }

  /// Two titles of one shop that disagree, or else the party's and one from outside it.
  std::vector<Testimony> dispute_with(const std::vector<const Testimony*>& party) const {
    if (!reusing_shops_.empty()) {
      const auto [one, other] = reusing_shops_.begin()->second;
      return {*testimonies_[one], *testimonies_[other]};
    }
    const auto outsider = std::ranges::find_if(
        testimonies_, [&](const Testimony* one) { return std::ranges::count(party, one) == 0; });
    return outsider == testimonies_.end() ? std::vector<Testimony>()
                                          : std::vector{*party.front(), **outsider};
  }

 private:
  std::vector<const Testimony*> testimonies_;
  std::vector<Title> titles_;
  std::vector<std::vector<double>> agreements_;
  /// Each with two of its titles.
  std::map<std::int64_t, std::pair<std::size_t, std::size_t>> reusing_shops_;
};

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

Consensus consensus_of(std::span<const Testimony> testimonies, std::string_view present_title) {
  const Hearing hearing(testimonies);
  if (hearing.size() < 2) {
    return {};
  }
  const std::vector<const Testimony*> party = hearing.largest_party(present_title);
  const bool has_two_shops =
      std::ranges::count(party, party.front()->shop, &Testimony::shop) < std::ssize(party);
  const std::size_t dissenters = hearing.size() - party.size();
  if (has_two_shops && hearing.reusing_shops() == 0 &&
      dissenters <= std::max<std::size_t>(1, hearing.size() / 5)) {
    return {Consensus::Kind::agreed, party.front()->title, commonest(party, &Testimony::brand),
            commonest(party, &Testimony::category)};
  }
  const bool is_placeholder =
      hearing.reusing_shops() > 1 || dissenters > std::max<std::size_t>(1, hearing.size() / 4);
  return {.kind = is_placeholder ? Consensus::Kind::placeholder : Consensus::Kind::open,
          .dispute = hearing.dispute_with(party)};
}

}  // namespace pricefeed
