#include "catalog/growth.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "catalog/catalog_edit.hpp"
#include "match/consensus.hpp"
#include "match/keys.hpp"
#include "os/interrupted.hpp"
#include "store/articles.hpp"
#include "store/bookmarks.hpp"
#include "store/stream.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {

namespace {

/// A live offer with a GTIN.
struct Carrier {
  MatchKey gtin;
  FeedKey feed;
  VersionId version;
  bool has_other_product;  ///< So the catalogue has the article, though not under this GTIN.
};

/// The sorted keys to look at again. After position 0 they are all.
std::vector<MatchKey> keys_in_question(Store& store, bool grows, Position after) {
  MadeProducts made(store);
  std::vector<MatchKey> keys = after == 0 ? made.all_keys() : std::vector<MatchKey>();
  const bool has_made = made.has_any();
  const FeedKey catalog = store.feeds().catalog().key;
  const BrandAliases aliases(store.product_keys().brand_aliases());
  Version version;
  const auto consider_product = [&](const Head& head) {
    if (has_made && after != 0 && !made.find(head.id) && store.records().load(head.version, version)) {
      std::ranges::copy(made.keys_moved_to(head.id), std::back_inserter(keys));
      std::ranges::copy_if(keys_of_product(version.offer, aliases), std::back_inserter(keys),
                           [&](MatchKey key) { return made.with_key(key).has_value(); });
    }
  };
  StoredArticles(store).for_each_change(after, [&](const ArticleChange& change) {
    const Head& head = change.head;
    if (change.feed == catalog) {
      consider_product(head);
    } else if (const MatchKey gtin = head.keys.gtin;
               gtin != 0 && (!head.match.found() ? grows
                                                 : head.match.kind == MatchKind::gtin_pin ||
                                                       (grows && change.has_new_texts &&
                                                        head.match.product == made_id_of(gtin)))) {
      keys.push_back(gtin);
    }
    return true;
  });
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

/// The offers that have one of the keys as their GTIN, in the order of those.
LargeArray<Carrier> carriers_of(Store& store, std::span<const MatchKey> keys) {
  constexpr std::int64_t heads_scanned_per_lookup = 400;
  LargeArray<Carrier> carriers;
  const auto visitor_for = [&](FeedKey feed) -> Records::VisitHead {
    return [&, feed](const Head& head) {
      if (const MatchKey gtin = head.keys.gtin; head.digest && std::ranges::binary_search(keys, gtin)) {
        carriers.push_back(
            {gtin, feed, head.version, head.match.found() && head.match.product != made_id_of(gtin)});
      }
    };
  };
  if (std::ssize(keys) * heads_scanned_per_lookup > store.feeds().site_counts().offers) {
    for (const FeedKey feed : store.feeds().shops_changed_after(-1)) {
      store.records().for_each_head(feed, visitor_for(feed));
    }
  } else {
    Records::HeadNames names;
    for (const MatchKey key : keys) {
      store.records().find_by_key(key, names);
    }
    for (const auto& [feed, ids] : names) {
      for (const std::string& id : ids) {
        store.records().visit_head(feed, id, visitor_for(feed));
      }
    }
  }
  std::ranges::sort(carriers, {},
                    [](const Carrier& one) { return std::tie(one.gtin, one.feed, one.version); });
  return carriers;
}

/// Decides what becomes of the products for some keys, in one commit.
class Gardener {
 public:
  Gardener(Store& store, std::size_t keys, Growth& growth, const std::stop_token& stop)
      : store_(store), edit_(store, static_cast<std::int64_t>(keys), stop), growth_(growth) {}

  /// `carriers` is empty unless the catalogue grows.
  void tend(MatchKey key, std::span<const Carrier> carriers) {
    const auto made = MadeProducts(store_).with_key(key);
    if (made && made->origin == MadeProduct::Origin::discarded) {
      return;
    }
    const std::string successor = successor_for(key, made ? made->id : "");
    if (made && (made->is_live ? !successor.empty() : successor != MadeProducts(store_).moved_to(made->id))) {
      growth_.moved += made->is_live ? 1 : 0;
      if (!successor.empty() || !grow(key, made, carriers)) {
        retire(*made, successor);
      }
    } else if (successor.empty() && (!made || !made->is_live || made->origin == MadeProduct::Origin::grown)) {
      grow(key, made, carriers);
    }
  }

  void commit(Time now) {
    if (has_changed_) {
      edit_.commit(now);
    }
  }

 private:
  /// The other product that a pin or the catalogue gives the key.
  std::string successor_for(MatchKey key, const std::string& own_id) {
    for (const MatchKey stored : {key_for(KeyOwner::pin, key), key}) {
      if (const auto products = store_.product_keys().products_with(stored); !products.empty()) {
        return products.front() != own_id ? products.front() : "";
      }
    }
    return "";
  }

  void retire(const MadeProduct& made, const std::string& successor) {
    edit_.retire(made, successor);
    has_changed_ = true;
  }

  /// Returns whether it has made or renamed the product.
  bool grow(MatchKey gtin, const std::optional<MadeProduct>& made, std::span<const Carrier> carriers) {
    const bool is_live = made && made->is_live;
    if (carriers.empty() || !is_public_gtin(gtin) ||
        (!is_live && (carriers.front().feed == carriers.back().feed ||
                      std::ranges::any_of(carriers, &Carrier::has_other_product)))) {
      return false;
    }
    Offer product;
    product.id = made_id_of(gtin);
    const auto before = store_.records().live(edit_.feed(), product.id);
    if (before && !is_live) {  // The catalogue has given that id to something else.
      return false;
    }
    const Consensus consensus = consensus_of(testimonies_of(carriers), before ? before->title : "");
    if (consensus.kind == Consensus::Kind::placeholder && is_live) {
      retire(*made, "");
    }
    product.gtin = digits_of(gtin);
    product.title = consensus.title;
    product.brand = consensus.brand;
    product.category = consensus.category;
    if (consensus.kind != Consensus::Kind::agreed || (before && digest_of(*before) == digest_of(product))) {
      return false;
    }
    edit_.put({product.id, gtin}, product);
    growth_.made += is_live ? 0 : 1;
    return has_changed_ = true;
  }

  std::vector<Testimony> testimonies_of(std::span<const Carrier> carriers) {
    constexpr std::size_t most_per_shop = 4;
    constexpr std::size_t most = 40;
    std::vector<Testimony> testimonies;
    Article article;
    std::string category;
    for (std::size_t at = 0; at < carriers.size() && testimonies.size() < most; ++at) {
      if (!carriers[at].has_other_product &&
          (at < most_per_shop || carriers[at - most_per_shop].feed != carriers[at].feed) &&
          StoredArticles(store_).load(carriers[at].version, article, &category)) {
        testimonies.push_back({carriers[at].feed, article.title, article.brand, category});
      }
    }
    return testimonies;
  }

  Store& store_;
  CatalogEdit edit_;
  Growth& growth_;
  bool has_changed_ = false;
};

}  // namespace

std::string Growth::in_words() const {
  std::vector<std::string> parts;
  if (made > 0) {
    parts.push_back(fmt::format("made {} from the shops' GTINs", counted(made, "product")));
  }
  if (moved > 0) {
    parts.push_back(
        fmt::format("moved the offers of {} to the catalogue's own", counted(moved, "made product")));
  }
  return joined(parts, ", and ", std::identity());
}

std::string digits_of(MatchKey gtin) {
  return fmt::format("{:0{}}", gtin, gtin < 100'000'000 ? 8 : 13);
}

std::string made_id_of(MatchKey gtin) {
  return "gtin-" + digits_of(gtin);
}

Growth tend_made_products(Store& store, bool grows, const Clock& clock, const std::stop_token& stop) {
  constexpr std::size_t keys_per_commit = 50'000;
  constexpr FeedKey whole_site = 0;
  Bookmarks bookmarks(store, Bookmarks::Work::growth);
  Bookmark reached{grows ? 1U : 0U};
  std::vector<MatchKey> keys;
  LargeArray<Carrier> carriers;
  {
    const Transaction snapshot = store.snapshot();
    reached.position = Stream(store).last_position(std::nullopt);
    const Bookmark last = bookmarks.of(whole_site).value_or(Bookmark{});
    if (last == reached || (!grows && last.stamp == 0 && !MadeProducts(store).has_any())) {
      return {};
    }
    keys = keys_in_question(store, grows, last.stamp == reached.stamp ? last.position : 0);
    if (grows && !keys.empty()) {
      carriers = carriers_of(store, keys);
    }
  }
  Growth growth;
  for (std::span<const MatchKey> rest = keys; !rest.empty();) {
    const auto part = rest.first(std::min(rest.size(), keys_per_commit));
    rest = rest.subspan(part.size());
    Gardener gardener(store, part.size(), growth, stop);
    for (const MatchKey key : part) {
      throw_if_stopped(stop);
      const auto own = std::ranges::equal_range(carriers, key, {}, &Carrier::gtin);
      gardener.tend(key, {own.begin(), own.end()});
    }
    gardener.commit(clock());
  }
  Transaction transaction = store.write(Store::Durability::lazy);
  bookmarks.set(whole_site, reached);
  transaction.commit();
  return growth;
}

}  // namespace pricefeed
