#include "import/place/title_news.hpp"

#include <algorithm>

#include "base/os/interrupted.hpp"
#include "model/thresholds.hpp"
#include "rules/match/title_index.hpp"
#include "store/catalog/articles.hpp"

namespace pricefeed {

/// A match by title never teaches, and nor does an offer without a code or a pin.
static bool is_news(const ArticleChange& change, FeedKey catalog) {
  const Head& head = change.head;
  const bool is_by_title = name_of(head.match) == "title";
  return change.feed == catalog ||
         (change.has_new_texts ? head.keys.gtin != 0 || (!head.product.empty() && !is_by_title)
                               : !is_by_title);
}

bool TitleNews::is_any_after(Store& store, Position position) {
  bool is_any = false;
  StoredArticles(store).for_each_change(
      position, [&, catalog = store.feeds().catalog().key](const ArticleChange& change) {
        return !(is_any = is_news(change, catalog));
      });
  return is_any;
}

static std::vector<Hash> keys_of_version(Store& store, VersionId version, const BrandAliases& aliases) {
  std::vector<Hash> keys;
  if (Article article; StoredArticles(store).load(version, article)) {
    Title title;
    title.assign(words_of(article, aliases));
    title.fill_keys(keys);
  }
  return keys;
}

TitleNews::TitleNews(Store& store, Position after) {
  const BrandAliases aliases(store.product_keys().brand_aliases());
  const FeedKey catalog = store.feeds().catalog().key;
  Version version;
  StoredArticles(store).for_each_change(after, [&](const ArticleChange& change) {
    if (!is_news(change, catalog) || !store.records().load_without_texts(change.head.version, version)) {
      return true;
    }
    // An offer that has just lost its product is news to its own shop too.
    const FeedKey from = change.feed == catalog || (!change.has_new_texts && change.head.product.empty())
                             ? for_all
                             : change.feed;
    for (const VersionId id : {version.id, change.has_new_texts ? version.previous : 0}) {
      for (const Hash key : keys_of_version(store, id, aliases)) {
        FeedKey& known = keys_.try_emplace(key, from).first->second;
        known = known == from ? from : for_all;
      }
    }
    return keys_.size() < threshold::most_news_keys;
  });
}

bool TitleNews::has_any_for(FeedKey feed) const {
  return keys_.size() >= threshold::most_news_keys ||
         std::ranges::any_of(keys_, [&](const auto& key) { return key.second != feed; });
}

// One rare word is enough, and so are half of a title's common ones.
bool TitleNews::concerns(Store& store, const CatalogTitles& catalog, const Standing& offer) const {
  if (keys_.size() >= threshold::most_news_keys) {
    return true;
  }
  float all = 0;
  float shared = 0;
  for (const Hash key : keys_of_version(store, offer.version, catalog.aliases)) {
    const float rarity = catalog.index.rarity_of_key(key);
    const auto found = keys_.find(key);
    all += rarity;
    shared += found != keys_.end() && found->second != offer.feed() ? rarity : 0;
  }
  return shared > 0 && shared >= std::min(0.7F, all / 2);
}

}  // namespace pricefeed
