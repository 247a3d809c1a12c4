// Fits the weights of core/rules/match/likeness.cpp to labelled sets, and judges them on what they were not
// fitted to. Usage: tune-pages FILE...

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "rules/match/grouping.hpp"
#include "settings/list_file.hpp"

namespace pricefeed::tuning {
namespace {

using Row = TitlePool::Row;
using Signs = Likeness::Signs;

constexpr float default_confidence = 0.8F;
constexpr double least_precision = 0.9;
constexpr int both_halves = -1;

struct LabelledPair {
  Signs signs;
  bool is_right;
  int half;
};

/// Counts pairs of offers from different shops.
struct PairCount {
  double found = 0;
  double right = 0;
  double all = 0;
};

/// One site's offers, each with its article and with the half of the set that it is in.
class Site {
 public:
  explicit Site(const std::filesystem::path& file) : name(file.parent_path().filename() / file.stem()) {
    std::map<std::string, std::uint32_t> shops;
    const BrandAliases aliases;
    for (const ListRow& row :
         read_list(file, {{"shop"}, {"title"}, {"price"}, {"article"}, {"half"}}, {{"brand"}})) {
      const Article article{row["brand"], row["title"], ""};
      pool_.add(words_of(article, aliases), brand_word(article, aliases),
                {shops.emplace(row["shop"], shops.size()).first->second, 0, 0, std::stof(row["price"]),
                 is_marked_as_cut_off(row["title"])});
      by_article_[row["article"]].push_back(pool_.size() - 1);
      labels_.emplace_back(row["article"], std::stoi(row["half"]));
    }
    pool_.seal();
    TitlePool::Comparer comparer(pool_);
    for (Row row = 0; row < pool_.size(); ++row) {
      for (const Row other : comparer.candidates(row)) {
        const Signs signs = comparer.likeness(row, other).signs;
        if (signs[Likeness::best_covered] > 0.4F && labels_[row].second == labels_[other].second &&
            comparer.hard_limit(row, other).empty()) {
          pairs.push_back({signs, labels_[row] == labels_[other], labels_[row].second});
        }
      }
    }
  }

  /// Groups the whole site, and adds the pairs of one half.
  void score(const Signs& weights, int half, PairCount& count) {
    pool_.weights = weights;
    const std::vector seats(pool_.size(), PresentPage{.least_confidence = default_confidence});
    for (const Group& group : group_titles(pool_, seats, [](Row, Row) { return true; })) {
      for_each_pair(group, half, [&](bool is_right) { ++count.found, count.right += is_right ? 1 : 0; });
    }
    for (const auto& [article, group] : by_article_) {
      for_each_pair(group, half, [&](bool) { ++count.all; });
    }
  }

  std::string name;
  std::vector<LabelledPair> pairs;

 private:
  void for_each_pair(const Group& group, int half, const std::function<void(bool)>& visit) const {
    for (const Row one : group) {
      for (const Row other : group) {
        if (pool_.claim(one).shop != pool_.claim(other).shop &&
            (half == both_halves || labels_[one].second == half)) {
          visit(labels_[one] == labels_[other]);
        }
      }
    }
  }

  TitlePool pool_;
  std::vector<std::pair<std::string, int>> labels_;
  std::map<std::string, Group> by_article_;
};

/// A logistic regression by resilient propagation. One right pair in twenty is taken to be labelled as wrong.
Signs regress(const std::vector<Site>& sites, int half) {
  constexpr float most = 0.95F;
  constexpr float least = 0.002F;
  constexpr float shrinkage = 0.6F;
  Signs weights{};
  Signs last{};
  Signs steps{};
  steps.fill(0.1F);
  for (int round = 0; round < 400; ++round) {
    Signs gradient{};
    for (const Site& site : sites) {
      for (const auto& [signs, is_right, own_half] : site.pairs) {
        const float sure =
            1 / (1 + std::exp(-std::transform_reduce(signs.begin(), signs.end(), weights.begin(), 0.F)));
        const float chance = least + (most - least) * sure;
        const float slope = (is_right ? -1 / chance : 1 / (1 - chance)) * (most - least) * sure * (1 - sure);
        for (std::size_t at = 0; at < signs.size() && (half == both_halves || own_half == half); ++at) {
          gradient.at(at) += slope * signs.at(at);
        }
      }
    }
    for (std::size_t at = 0; at < weights.size(); ++at) {
      const float slope = gradient.at(at) + (at == Likeness::prior ? 0 : shrinkage * weights.at(at));
      steps.at(at) =
          std::min(0.5F, steps.at(at) * (slope * std::exchange(last.at(at), slope) < 0 ? 0.5F : 1.2F));
      weights.at(at) -= std::copysign(steps.at(at), slope);
    }
  }
  return weights;
}

/// The prior is then the boldest with which every site keeps its precision.
Signs fit(std::vector<Site>& sites, int half) {
  Signs weights = regress(sites, half);
  const auto is_precise = [&](Site& site) {
    PairCount count;
    site.score(weights, half, count);
    return count.right >= least_precision * count.found;
  };
  constexpr int halvings = 6;
  for (int turn = 0; turn < halvings; ++turn) {
    const float step = std::ldexp(1.F, 1 - turn);
    weights[Likeness::prior] += step;
    weights[Likeness::prior] -= std::ranges::all_of(sites, is_precise) ? 0 : step;
  }
  return weights;
}

void tune(std::span<char*> files) {
  std::vector<Site> sites(files.begin(), files.end());
  Signs released{};
  std::ranges::transform(Likeness::weights(), released.begin(), &Likeness::Weight::value);
  const std::array by_half{fit(sites, 0), fit(sites, 1)};
  fmt::print("Precision / recall of the pairs of offers that share a page\n");
  for (Site& site : sites) {
    PairCount as_it_is;
    PairCount left_out;
    site.score(released, both_halves, as_it_is);
    site.score(by_half[0], 1, left_out);
    site.score(by_half[1], 0, left_out);
    fmt::print("  {:<28} as it is {:.3f} / {:.3f}; left out of the fit {:.3f} / {:.3f}\n", site.name,
               as_it_is.right / as_it_is.found, as_it_is.right / as_it_is.all,
               left_out.right / left_out.found, left_out.right / left_out.all);
  }
  for (std::size_t at = 0; const float weight : fit(sites, both_halves)) {
    fmt::print("    {} {:.2f}\n", Likeness::weights()[at++].name, weight);
  }
}

}  // namespace
}  // namespace pricefeed::tuning

int main(int argc, char** argv) try {
  pricefeed::tuning::tune({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
