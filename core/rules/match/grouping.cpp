#include "rules/match/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "base/os/interrupted.hpp"
#include "base/os/parallel.hpp"

namespace pricefeed {
namespace {

/// Stands in for std::ranges::equal_range, which clang 14 cannot compile with this library.
template <class Items, class Item, class Key>
std::span<const Item> all_with(const Items& sorted, Key value, Key Item::*key) {
  return {std::ranges::lower_bound(sorted, value, {}, key), std::ranges::upper_bound(sorted, value, {}, key)};
}

class Grouper {
 public:
  using Row = TitlePool::Row;

  Grouper(const TitlePool& pool, std::span<const PresentPage> seats,
          const std::function<bool(Row, Row)>& may_meet, const std::stop_token& stop)
      : pool_(pool),
        seats_(seats),
        may_meet_(may_meet),
        stop_(stop),
        is_open_(pool.size()),
        groups_(pool.size()),
        group_of_(pool.size()) {
    for (Row row = 0; row < pool.size(); ++row) {
      group_of_[row] = row;
      if (seats[row].page != PresentPage::no_page) {
        by_page_.emplace_back(seats[row].page, row);
      }
    }
    std::ranges::sort(by_page_);
  }

  std::vector<Group> run() {
    std::vector<Row> rows;
    for (Row row = 0; row < pool_.size(); ++row) {
      seats_[row].is_changed ? open(row, rows) : void();
    }
    link(rows);
    rows.clear();
    for (const Link& found : links_) {
      open(found.to, rows);
    }
    link(rows);
    std::ranges::sort(links_, {}, &Link::key);
    links_.erase(std::unique(links_.begin(), links_.end()), links_.end());

    std::vector<Link> queue;
    for (const Link& one : links_) {
      if (one.from < one.to && is_open_[one.from] && is_open_[one.to]) {
        queue.push_back({one.from, one.to, confidence_of(one)});
      }
    }
    std::ranges::sort(queue, {}, [](const Link& one) { return std::tuple(-one.value, one.from, one.to); });
    for (const Link& one : queue) {
      throw_if_stopped(stop_);
      join_if_sure(one);
    }
    std::erase_if(groups_, [](const Group& group) { return group.empty(); });
    return std::move(groups_);
  }

 private:
  struct Link {
    Row from;
    Row to;
    float value;  ///< The odds that they are one article, and in the queue the confidence.

    std::pair<Row, Row> key() const { return {from, to}; }
    bool operator==(const Link& other) const { return key() == other.key(); }
  };

  /// Takes a row into the grouping, with its whole page. The fixed rows of a page start as one group.
  void open(Row row, std::vector<Row>& opened) {
    if (is_open_[row]) {
      return;
    }
    const std::array alone{std::pair(PresentPage::no_page, row)};
    const auto page = all_with(by_page_, seats_[row].page, &std::pair<std::uint32_t, Row>::first);
    std::optional<Row> first_fixed;
    for (const auto& [number, mate] : page.empty() ? decltype(page)(alone) : page) {
      if (seats_[mate].is_fixed) {
        first_fixed = group_of_[mate] = first_fixed.value_or(mate);
      }
      groups_[group_of_[mate]].push_back(mate);
      is_open_[mate] = true;
      opened.push_back(mate);
    }
  }

  /// Finds the rows' neighbours, on all cores.
  void link(std::span<const Row> rows) {
    std::mutex mutex;
    for_each_in_parallel(rows.size(), [&] {
      return [&, comparer = TitlePool::Comparer(pool_)](std::size_t at) mutable {
        throw_if_stopped(stop_);
        const Row row = rows[at];
        for (const auto& [other, score] : seats_[row].least_confidence != PresentPage::stays_alone
                                              ? comparer.neighbours(row)
                                              : std::vector<TitlePool::Neighbour>()) {
          const std::lock_guard lock(mutex);
          links_.insert(links_.end(), {{row, other, std::exp(score)}, {other, row, std::exp(score)}});
        }
      };
    });
  }

  /// The odds of the other titles that the shop of `to` has for `from`.
  float rivals_of(Row from, Row to) const {
    float odds = 0;
    for (const Link& rival : all_with(links_, from, &Link::from)) {
      odds += rival.to != to && pool_.claim(rival.to).shop == pool_.claim(to).shop ? rival.value : 0;
    }
    return odds;
  }

  /// A shop has an article once, so two of its titles that fit equally well make each other unsure.
  float confidence_of(const Link& pair) const {
    return pair.value /
           (pair.value + (1 + rivals_of(pair.from, pair.to)) * (1 + rivals_of(pair.to, pair.from)));
  }

  /// Nothing if a hard limit lies between them.
  std::optional<float> confidence_between(Row one, Row other) {
    const auto known = std::ranges::lower_bound(links_, std::pair(one, other), {}, &Link::key);
    if (known != links_.end() && known->key() == std::pair(one, other)) {
      return confidence_of(*known);
    }
    return comparer_.hard_limit(one, other).empty()
               ? std::optional(confidence_of({one, other, std::exp(comparer_.score(one, other))}))
               : std::nullopt;
  }

  bool may_share_page(Row one, Row other) const {
    return pool_.claim(one).shop != pool_.claim(other).shop &&
           !(seats_[one].is_fixed && seats_[other].is_fixed) && may_meet_(one, other);
  }

  /// Two groups become one if their titles are sure enough on average.
  void join_if_sure(const Link& pair) {
    const float least = std::max(seats_[pair.from].least_confidence, seats_[pair.to].least_confidence);
    const auto [kept, dropped] = std::minmax({group_of_[pair.from], group_of_[pair.to]});
    if (kept == dropped || pair.value < least) {
      return;
    }
    float surplus = 0;
    for (const Row one : groups_[kept]) {
      for (const Row other : groups_[dropped]) {
        const auto confidence = may_share_page(one, other) ? confidence_between(one, other) : std::nullopt;
        if (!confidence) {
          return;
        }
        surplus += *confidence - least;
      }
    }
    for (const Row row : surplus >= 0 ? std::exchange(groups_[dropped], {}) : Group()) {
      groups_[group_of_[row] = kept].push_back(row);
    }
  }

  const TitlePool& pool_;
  std::span<const PresentPage> seats_;
  const std::function<bool(Row, Row)>& may_meet_;
  std::stop_token stop_;
  TitlePool::Comparer comparer_{pool_};
  std::vector<std::pair<std::uint32_t, Row>> by_page_;
  std::vector<bool> is_open_;
  std::vector<Link> links_;  ///< In both directions.
  std::vector<Group> groups_;
  std::vector<Row> group_of_;
};

}  // namespace

std::vector<Group> group_titles(const TitlePool& pool, std::span<const PresentPage> seats,
                                const std::function<bool(TitlePool::Row, TitlePool::Row)>& may_meet,
                                const std::stop_token& stop) {
  return Grouper(pool, seats, may_meet, stop).run();
}

}  // namespace pricefeed
