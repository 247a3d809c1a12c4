// Fits the weights of core/rules/match/clue_table.cpp to labelled sets, and judges them on what they were not
// fitted to. Usage: tune-titles [--without CLUE] FOLDER...

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "labelled_set.hpp"

namespace pricefeed::tuning {
namespace {

constexpr float threshold = 0.8F;

/// The odds of each candidate. Their sum with those of no product, which are 1, is returned.
float odds_of(const std::vector<LabelledCandidate>& candidates, const Vector& weights,
              std::vector<float>& odds) {
  odds.clear();
  for (const LabelledCandidate& candidate : candidates) {
    odds.push_back(
        std::exp(std::transform_reduce(weights.begin(), weights.end(), candidate.strengths.begin(), 0.F)));
  }
  return std::reduce(odds.begin(), odds.end(), 1.F);
}

/// Adds the gradient of the mean of -log(p + noise), where p is the share of an offer's label. With the
/// noise, a wrong label pulls little.
void add_gradient(const Part& part, const Vector& weights, Vector& gradient) {
  constexpr float noise = 0.05F;
  std::vector<float> odds;
  for (const std::vector<LabelledCandidate>& candidates : part.offers) {
    const float total = odds_of(candidates, weights, odds);
    float right = 0;
    for (std::size_t at = 0; at < odds.size(); ++at) {
      right += candidates[at].is_right ? odds[at] : 0;
    }
    right = right > 0 ? right : 1;
    const float pull = right / (right + noise * total) / static_cast<float>(part.offers.size());
    for (std::size_t at = 0; at < odds.size(); ++at) {
      const float slope = pull * (odds[at] / total - (candidates[at].is_right ? odds[at] / right : 0));
      std::ranges::transform(gradient, candidates[at].strengths, gradient.begin(),
                             [&](float sum, float strength) { return sum + slope * strength; });
    }
  }
}

/// Which weights are fitted, and from where.
struct Fitting {
  Vector start{};
  std::vector<std::size_t> free{};
};

/// By resilient propagation. Each part counts the same, and no weight changes its sign.
Vector fit(const std::vector<Part>& parts, const Part* left_out, const Fitting& fitting) {
  constexpr float shrinkage = 1e-4F;
  constexpr int rounds = 120;
  Vector weights = fitting.start;
  Vector steps{};
  steps.fill(0.1F);
  Vector last{};
  for (int round = 0; round < rounds; ++round) {
    Vector gradient{};
    float counted = 0;
    for (const Part& part : parts) {
      if (left_out == nullptr || part.set != left_out->set || part.category != left_out->category) {
        add_gradient(part, weights, gradient);
        ++counted;
      }
    }
    for (const std::size_t at : fitting.free) {
      const float slope =
          gradient.at(at) / counted + (at + 1 < weights.size() ? shrinkage * weights.at(at) : 0);
      steps.at(at) =
          std::min(0.5F, steps.at(at) * (slope * std::exchange(last.at(at), slope) < 0 ? 0.5F : 1.2F));
      const float moved = weights.at(at) - std::copysign(steps.at(at), slope);
      weights.at(at) = moved * fitting.start.at(at) > 0 ? moved : 0;
    }
  }
  return weights;
}

struct Tally {
  int accepted = 0;
  int right = 0;
  int with_product = 0;

  void add(const Part& part, const Vector& weights) {
    with_product += part.with_product;
    std::vector<float> odds;
    for (const std::vector<LabelledCandidate>& candidates : part.offers) {
      const float total = odds_of(candidates, weights, odds);
      for (std::size_t at = 0; at < odds.size(); ++at) {
        const bool is_accepted =
            confidence_of(odds[at], total) >= threshold && !candidates[at].takes_a_person;
        accepted += is_accepted ? 1 : 0;
        right += is_accepted && candidates[at].is_right ? 1 : 0;
      }
    }
  }
  std::string str() const {
    return fmt::format("{:.3f} / {:.3f}", 1.0 * right / accepted, 1.0 * right / with_product);
  }
};

Fitting fitting_of(WeightOrigin weighing, std::string_view without) {
  Fitting fitting;
  for (const ClueMeaning& meaning : clue_table()) {
    const auto at = static_cast<std::size_t>(meaning.clue);
    fitting.start.at(at) = meaning.name == without ? 0 : meaning.weight;
    if (meaning.weighing == weighing && meaning.name != without) {
      fitting.free.push_back(at);
    }
  }
  fitting.start.back() = prior_score;
  if (weighing == WeightOrigin::fitted) {
    fitting.free.push_back(fitting.start.size() - 1);
  }
  return fitting;
}

/// The first `judged` parts are scored, and all are fitted to.
void tune(const std::vector<Part>& parts, std::size_t judged, const Fitting& fitting) {
  std::map<std::string, std::pair<Tally, Tally>> tallies;
  for (const Part& part : std::span(parts).first(judged)) {
    tallies[part.set].first.add(part, fitting.start);
    tallies[part.set].second.add(part, fit(parts, &part, fitting));
  }
  for (const auto& [set, tally] : tallies) {
    fmt::print("  {:<20} as it is {}; left out of the fit {}\n", set, tally.first.str(), tally.second.str());
  }
  const Vector weights = fit(parts, nullptr, fitting);
  for (const std::size_t at : fitting.free) {
    fmt::print("    {} {:.1f}\n", at < clue_table().size() ? clue_table()[at].name : "prior_score",
               weights.at(at));
  }
}

void tune_all(std::span<const std::string> folders, std::string_view without) {
  const auto parts_of = [&](Senders senders) {
    std::vector<Part> parts;
    for (const std::filesystem::path folder : folders) {
      if (senders == Senders::none || std::filesystem::exists(folder / "merchants.csv")) {
        std::ranges::move(rank_set(std::filesystem::canonical(folder), senders), std::back_inserter(parts));
      }
    }
    return parts;
  };
  fmt::print("Precision / recall by the catalogue's titles alone\n");
  std::vector<Part> parts = parts_of(Senders::none);
  tune(parts, parts.size(), fitting_of(WeightOrigin::fitted, without));

  parts = parts_of(Senders::six_in_ten);
  if (const std::size_t judged = parts.size(); judged > 0) {
    fmt::print("Where six merchants in ten send codes\n");
    std::ranges::move(parts_of(Senders::the_other_four), std::back_inserter(parts));
    tune(parts, judged, fitting_of(WeightOrigin::fitted_with_peers, without));
  }
}

}  // namespace
}  // namespace pricefeed::tuning

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool leaves_out = words.size() > 2 && words[0] == "--without";
  pricefeed::tuning::tune_all(std::span(words).subspan(leaves_out ? 2 : 0), leaves_out ? words[1] : "");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
