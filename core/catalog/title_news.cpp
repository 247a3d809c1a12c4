#include "catalog/title_news.hpp"

#include <algorithm>

#include "match/title_index.hpp"
#include "os/interrupted.hpp"
#include "store/articles.hpp"

namespace pricefeed {

constexpr std::size_t most_per_feed = 20'000;

/// A match by title never teaches, and nor does an offer without a code or a pin.
static bool is_news(const ArticleChange& change, FeedKey catalog) {
  const Head& head = change.head;
  return change.feed == catalog ||
         (change.has_new_texts
              ? head.keys.gtin != 0 || (head.match.found() && head.match.kind != MatchKind::title)
              : head.match.kind != MatchKind::title);
}

bool TitleNews::is_any_after(Store& store, Position position) {
  bool is_any = false;
  StoredArticles(store).for_each_change(
      position, [&, catalog = store.feeds().catalog().key](const ArticleChange& change) {
        return !(is_any = is_news(change, catalog));
      });
  return is_any;
}

TitleNews::TitleNews(Store& store, Position after) : aliases_(store.product_keys().brand_aliases()) {
  Article article;
  Version version;
  StoredArticles(store).for_each_change(after, [&, catalog = store.feeds().catalog().key](
                                                   const ArticleChange& change) {
    if (!is_news(change, catalog)) {
      return true;
    }
    // An offer that has just lost its product is news to its own shop too.
    const bool is_for_all = change.feed == catalog || (!change.has_new_texts && !change.head.match.found());
    std::vector<std::string>& titles = titles_[is_for_all ? catalog : change.feed];
    if (titles.size() < most_per_feed && store.records().load_without_texts(change.head.version, version)) {
      for (const VersionId id : {version.id, change.has_new_texts ? version.previous : 0}) {
        if (StoredArticles(store).load(id, article)) {
          titles.push_back(words_of(article, aliases_));
        }
      }
    }
    // Once the catalogue or two shops have that much, every shop has to look at all its offers.
    return titles.size() < most_per_feed ||
           (!is_for_all && std::ranges::count_if(titles_, [](const auto& feed) {
                             return feed.second.size() >= most_per_feed;
                           }) < 2);
  });
}

bool TitleNews::has_any_for(FeedKey feed) const {
  return std::ranges::any_of(titles_,
                             [&](const auto& from) { return from.first != feed && !from.second.empty(); });
}

void TitleNews::narrow_down(Store& store, FeedKey feed, std::vector<OpenOffer>& offers,
                            const std::stop_token& stop) const {
  constexpr std::size_t offers_per_title = 100;
  std::vector<std::string_view> news;
  for (const auto& [from, titles] : titles_) {
    news.insert(news.end(), titles.begin(), from != feed ? titles.end() : titles.begin());
  }
  if (news.size() >= most_per_feed || news.size() * offers_per_title > 2 * offers.size()) {
    return;
  }
  std::ranges::sort(offers, {}, &OpenOffer::version);
  TitleIndex index;
  Article article;
  for (const OpenOffer& offer : offers) {
    throw_if_stopped(stop);
    index.add("", StoredArticles(store).load(offer.version, article) ? words_of(article, aliases_) : "", {});
  }
  index.seal();
  std::vector<OpenOffer> concerned;
  Title title;
  for (const std::string_view words : news) {
    title.assign(words);
    for (const TitleIndex::Row row : index.candidates(title, offers_per_title)) {
      if (!offers[row].id.empty()) {
        concerned.push_back(std::exchange(offers[row], {}));
      }
    }
  }
  offers = std::move(concerned);
}

}  // namespace pricefeed
