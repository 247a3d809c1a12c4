#include "import/catalog/title_growth.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "base/os/interrupted.hpp"
#include "import/catalog/carriers.hpp"
#include "import/catalog/catalog_edit.hpp"
#include "import/catalog/shop_titles.hpp"
#include "import/catalog/verdicts.hpp"
#include "import/place/matching.hpp"
#include "model/thresholds.hpp"
#include "store/catalog/articles.hpp"
#include "store/records/bookmarks.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {
namespace {

/// The offers that a product has or has had.
struct OffersOfProduct {
  OffersOfProduct(Store& store, std::string_view product) {
    store.records().for_each_on_product(product, [&](const Head& head) { ++(head.digest ? live : removed); });
  }

  int live = 0;
  int removed = 0;
};

/// Gives the groups their products. A product stays with the group that has most of its offers.
class PageAssigner {
 public:
  using Row = ShopTitles::Row;

  PageAssigner(Store& store, const ShopTitles& titles, std::vector<Group> groups, std::int64_t min_shops)
      : store_(store),
        titles_(titles),
        groups_(std::move(groups)),
        min_shops_(min_shops),
        pages_(groups_.size(), PresentPage::no_page) {
    share_out_pages();
  }

  void commit(Growth& growth, const Clock& clock, const std::stop_token& stop) {
    for (std::size_t next = 0; next < groups_.size();) {
      const std::size_t end = std::min(groups_.size(), next + threshold::grown_keys_per_commit);
      std::vector<MatchVerdict> verdicts;
      {
        CatalogEdit edit(store_, static_cast<std::int64_t>(end - next), stop);
        for (; next < end; ++next) {
          throw_if_stopped(stop);
          seat(groups_[next], product_for(next, edit, growth), verdicts);
        }
        edit.has_changes() ? edit.commit(clock()) : void();
      }
      new_ids_.clear();
      apply_verdicts(store_, std::move(verdicts), clock, stop);
    }
  }

 private:
  bool has_enough_shops(const Group& group) const { return std::ssize(group) >= min_shops_; }

  bool is_allowed(const Group& group, std::string_view product) const {
    return std::ranges::none_of(group, [&](Row row) { return titles_.forbids(row, product); });
  }

  bool is_grouped_product(const std::string& id) {
    const auto made = MadeProducts(store_).find(id);
    return made && made->origin == MadeProduct::Origin::grouped && made->is_live;
  }

  /// A page does not vanish because a shop has stopped selling the article, or a person has seen to it.
  bool outlasts_its_group(const std::string& product) {
    return OffersOfProduct(store_, product).removed > 0 || store_.decisions().has_any_about(product) ||
           MadeProducts(store_).edit_of(product) != ProductEdit{};
  }

  void share_out_pages() {
    struct Bid {
      bool is_fixed;
      bool has_enough_shops;
      std::ptrdiff_t rows;
      std::uint32_t page;
      std::uint32_t group;
    };
    std::vector<Bid> bids;
    for (std::uint32_t at = 0; at < groups_.size(); ++at) {
      const Group& group = groups_[at];
      const auto page_of = [&](Row row) { return titles_.seats[row].page; };
      for (const Row row : group) {
        if (page_of(row) != PresentPage::no_page) {
          bids.push_back({titles_.seats[row].is_fixed, has_enough_shops(group),
                          std::ranges::count(group, page_of(row), page_of), page_of(row), at});
        }
      }
    }
    std::ranges::sort(bids, {}, [&](const Bid& bid) {
      return std::tuple(!bid.is_fixed, !bid.has_enough_shops, -bid.rows,
                        std::string_view(titles_.products[bid.page]), bid.group);
    });
    std::vector<bool> is_taken(titles_.products.size());
    for (const Bid& bid : bids) {
      const std::string& product = titles_.products[bid.page];
      if (!is_taken[bid.page] && pages_[bid.group] == PresentPage::no_page &&
          is_allowed(groups_[bid.group], product) &&
          (bid.is_fixed || bid.has_enough_shops || outlasts_its_group(product))) {
        // Offers that are pinned to a grouped product share it with its own offers.
        is_taken[bid.page] = !bid.is_fixed || !is_grouped_product(product);
        pages_[bid.group] = bid.page;
      }
    }
  }

  /// An id comes from what the offers say, so a product whose offers have all been away gets them back.
  std::string new_id_for(const Group& group) {
    const FeedKey shop = feed_of(titles_.members(group.front()).front().record);
    const Hash words = titles_.hashes[group.front()];
    for (Hash name = group.size() == 1 ? hash_of(store_.feeds().at(shop).name, words) : words;;) {
      std::string id = made_id_from(name);
      const auto made = MadeProducts(store_).find(id);
      const bool is_free = made ? made->origin == MadeProduct::Origin::grouped &&
                                      OffersOfProduct(store_, id).live == 0 &&
                                      !product_with(store_, MadeProducts(store_).moved_to(id))
                                : !product_with(store_, id);
      if (is_free && is_allowed(group, id) && new_ids_.insert(id).second) {
        return id;
      }
      name = hash_of(id, name);
    }
  }

  /// Makes or renames the group's product. Empty if it has none.
  std::string product_for(std::size_t at, CatalogEdit& edit, Growth& growth) {
    const Group& group = groups_[at];
    std::string kept = pages_[at] != PresentPage::no_page ? titles_.products[pages_[at]] : "";
    const bool is_fixed = std::ranges::any_of(group, [&](Row row) { return titles_.seats[row].is_fixed; });
    if (kept.empty() ? !has_enough_shops(group) : is_fixed || !is_grouped_product(kept)) {
      return kept;
    }
    constexpr std::size_t most_heard = 40;
    std::vector<ShopDescription> testimonies;
    std::vector<const ShopDescription*> heard;
    testimonies.reserve(most_heard);
    for (const Row row : std::span(group).first(std::min(group.size(), most_heard))) {
      const ShopTitles::Member& offer = titles_.members(row).front();
      heard.push_back(&testimonies.emplace_back(testimony_of(store_, feed_of(offer.record), offer.texts)));
    }
    Offer product = name_product(heard);
    product.id = kept.empty() ? new_id_for(group) : kept;
    growth.grouped += kept.empty() ? 1 : 0;
    edit.put({product.id, 0, MadeProduct::Origin::grouped}, product);
    return product.id;
  }

  void seat(const Group& group, const std::string& product, std::vector<MatchVerdict>& verdicts) const {
    for (const Row row : group) {
      for (const auto& [record, texts, page] :
           titles_.seats[row].is_fixed ? std::span<const ShopTitles::Member>() : titles_.members(row)) {
        if (page != PresentPage::no_page ? titles_.products[page] != product : !product.empty()) {
          verdicts.push_back({record, texts, MatchKind::grouped, product});
        }
      }
    }
  }

  Store& store_;
  const ShopTitles& titles_;
  std::vector<Group> groups_;
  std::int64_t min_shops_;
  std::vector<std::uint32_t> pages_;  ///< By group.
  std::unordered_set<std::string> new_ids_;
};

/// What has happened since the titles were last grouped.
struct GroupingNews {
  GroupingNews(Store& store, const Settings& settings)
      : reached{titles_stamp(store) + static_cast<Hash>(settings.site.min_shops),
                Stream(store).last_position(std::nullopt)} {
    std::map<FeedKey, Bookmark> last = Bookmarks(store, Bookmarks::Work::grouping).all();
    const Bookmark before = last[Bookmarks::whole_site];
    bool is_wanted = false;
    for (const FeedState& feed : store.feeds().all()) {
      const ShopPointer shop = settings.find(feed.name);
      const auto threshold = (shop ? *shop : settings.site.defaults).title_threshold();
      const Hash stamp = reached.stamp + static_cast<Hash>(100 * threshold.value_or(0));
      if (feed.name != catalog_id && last[feed.key].stamp != stamp) {
        shops[feed.key] = stamp;
      }
      is_wanted = is_wanted || threshold || settings.site.min_shops == 1;
    }
    for (const auto& [product, heir] : MadeProducts(store).deserted()) {
      products.insert(product);
    }
    if (is_current = before == reached; is_current || !is_wanted) {
      return;
    }
    const FeedKey catalog = store.feeds().catalog().key;
    StoredArticles(store).for_each_change(
        before.stamp == reached.stamp ? before.position : reached.position, [&](const ArticleChange& change) {
          const Head& head = change.head;
          const std::string product = head.product + head.last_product;
          if (change.feed != catalog && (change.has_new_texts || !is_grouped(head.match)) &&
              (product.empty() || MadeProducts(store).find(product))) {
            offers.push_back(head.record);
            head.digest ? void() : void(products.insert(product));
          }
          return true;
        });
    std::ranges::sort(offers);
  }

  bool has_any() const { return !shops.empty() || !offers.empty() || !products.empty(); }

  void mark_in(ShopTitles& titles) const {
    for (ShopTitles::Row row = 0; PresentPage & seat : titles.seats) {
      seat.is_changed =
          titles.seats.size() <= threshold::titles_grouped_whole ||
          (seat.page != PresentPage::no_page && products.contains(titles.products[seat.page])) ||
          std::ranges::any_of(titles.members(row), [&](const ShopTitles::Member& offer) {
            return shops.contains(feed_of(offer.record)) || std::ranges::binary_search(offers, offer.record);
          });
      ++row;
    }
  }

  Bookmark reached;
  bool is_current = false;
  std::map<FeedKey, Hash> shops;  ///< Those whose settings have changed, each with its new stamp.
  std::vector<RecordNumber> offers;
  std::set<std::string> products;
};

void regroup(Store& store, const Settings& settings, Growth& growth, const Clock& clock,
             const std::stop_token& stop) {
  std::optional<Transaction> snapshot = store.snapshot();
  const GroupingNews news(store, settings);
  if (news.is_current && !news.has_any()) {
    return;
  }
  const auto has_work = [&](const FeedState& feed) {
    const ShopPointer shop = settings.find(feed.name);
    const bool groups =
        (shop ? *shop : settings.site.defaults).accepts_titles() || settings.site.min_shops == 1;
    return feed.name != catalog_id && (groups || MadeProducts(store).has_grouped()) &&
           StoredArticles(store).has_offers_to_group(feed.key);
  };
  if (news.has_any() && std::ranges::any_of(store.feeds().all(), has_work)) {
    ShopTitles titles(store, settings, stop);
    snapshot.reset();
    news.mark_in(titles);
    auto groups =
        group_titles(titles.pool, titles.seats, std::bind_front(&ShopTitles::may_meet, &titles), stop);
    titles.pool = {};
    PageAssigner(store, titles, std::move(groups), settings.site.min_shops).commit(growth, clock, stop);
  }
  snapshot.reset();
  Transaction transaction = store.write(Store::Durability::lazy);
  Bookmarks bookmarks(store, Bookmarks::Work::grouping);
  bookmarks.set(Bookmarks::whole_site, news.reached);
  for (const auto& [shop, stamp] : news.shops) {
    bookmarks.set(shop, Bookmark{stamp, 0});
  }
  transaction.commit();
}

/// A product whose offers were all removed stays, since they may come back. Edits go to an heir that has
/// none.
void retire_deserted(Store& store, Growth& growth, const Clock& clock, const std::stop_token& stop) {
  MadeProducts made_products(store);
  const std::map<std::string, std::string> deserted = made_products.deserted();
  if (deserted.empty()) {
    return;
  }
  CatalogEdit edit(store, 2 * std::ssize(deserted), stop);
  std::set<std::string> edited_heirs;
  for (const auto& [id, noted_heir] : deserted) {
    const auto made = made_products.find(id);
    const OffersOfProduct offers(store, id);
    const auto heir =
        OffersOfProduct(store, noted_heir).live > 0 ? product_with(store, noted_heir) : std::nullopt;
    if (!made || !made->is_live || made->origin != MadeProduct::Origin::grouped || offers.live > 0 ||
        (!heir && offers.removed > 0)) {
      continue;
    }
    edit.retire(*made, heir ? heir->id : "");
    growth.moved += heir ? 1 : 0;
    if (const auto made_heir = heir ? made_products.find(heir->id) : std::nullopt;
        made_heir && made_products.edit_of(id) != ProductEdit{} &&
        made_products.edit_of(heir->id) == ProductEdit{} && edited_heirs.insert(heir->id).second) {
      edit.put(*made_heir, *heir, made_products.edit_of(id));
    }
  }
  edit.commit(clock(), [&] {
    for (const auto& [id, heir] : deserted) {
      made_products.forget_deserted(id, heir);
    }
  });
}

}  // namespace

void grow_from_titles(Store& store, const Settings& settings, Growth& growth, const Clock& clock,
                      const std::stop_token& stop) {
  if (settings.site.grows_catalog()) {
    regroup(store, settings, growth, clock, stop);
  }
  retire_deserted(store, growth, clock, stop);
}

}  // namespace pricefeed
