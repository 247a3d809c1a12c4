#include "import/catalog/shop_titles.hpp"

#include <algorithm>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "base/os/interrupted.hpp"
#include "rules/match/consensus.hpp"
#include "store/catalog/articles.hpp"
#include "store/catalog/made_products.hpp"

namespace pricefeed {
namespace {

/// A shop may give the variants of a shirt one title, and their sizes in a field.
std::string words_with_variant(const LooseOffer& offer, const BrandAliases& aliases) {
  Article article = offer.article;
  for (const auto& value : offer.variant.empty() ? nlohmann::json() : nlohmann::json::parse(offer.variant)) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if ((" " + searchable(article.title) + " ").find(" " + searchable(text) + " ") == std::string::npos) {
      article.title += " " + text;
    }
  }
  return words_of(article, aliases);
}

}  // namespace

/// Reads the offers shop by shop, and then sorts them by their words.
class ShopTitles::Gatherer {
 public:
  Gatherer(Store& store, ShopTitles& result)
      : store_(store), result_(result), aliases_(store.product_keys().brand_aliases()) {}

  /// Without a `least_confidence`, the shop's offers join no others. They are then read only if they are to
  /// `have_own_pages`, or have had a page.
  void read_shop(FeedKey feed, std::optional<float> least_confidence, bool have_own_pages,
                 const std::stop_token& stop) {
    const bool has_decisions = store_.decisions().has_any(feed);
    StoredArticles(store_).for_each_loose(feed, [&](const LooseOffer& offer) {
      throw_if_stopped(stop);
      const bool is_fixed = !offer.product.empty() && !is_grouped(offer.match);
      const bool joins =
          least_confidence && (leaves_it_to_title(offer.match) || offer.match == MatchKind::grouped);
      const auto decisions =
          has_decisions && !is_fixed ? store_.decisions().of(feed, offer.id) : std::vector<Decision>();
      const std::string words = words_with_variant(offer, aliases_);
      if ((!joins && !have_own_pages && offer.product.empty()) || offer.article.title.empty() ||
          words.empty() || (!is_fixed && waits_for_a_person(offer, decisions))) {
        return;
      }
      for (const Decision& forbid : decisions) {
        forbidden_.emplace(offer.record, forbid.product);
      }
      const MatchKey gtin = offer.article.keys.gtin;
      entries_.push_back(
          {texts_.add(words),
           texts_.add(brand_word(offer.article, aliases_).substr(0, Title::longest)),
           {offer.record, offer.texts, page_of(offer.product)},
           {shops_, offer.terms.basis, gtin != 0 && is_public_gtin(gtin) ? gtin : 0,
            static_cast<float>(offer.terms.price.e4), is_marked_as_cut_off(offer.article.title)},
           is_fixed ? 0
           : joins  ? *least_confidence
                    : PresentPage::stays_alone,
           is_fixed});
      result_.pool.add_brand(searchable(offer.article.brand));
    });
    ++shops_;
  }

  void finish() {
    const auto identity = [&](const Entry& entry) {
      return std::tuple(texts_[entry.words], entry.claim.shop, entry.claim.gtin, entry.least_confidence,
                        std::string_view(entry.is_fixed ? result_.products[entry.member.page] : none_),
                        forbidden_.contains(entry.member.record) ? entry.member.record : 0);
    };
    std::ranges::sort(entries_, [&](const Entry& one, const Entry& other) {
      const int order = texts_[one.words].compare(texts_[other.words]);
      return order != 0
                 ? order < 0
                 : std::pair(identity(one), one.claim.price) < std::pair(identity(other), other.claim.price);
    });
    for (const Entry& entry : entries_) {
      if (&entry == entries_.begin() || identity(entry) != identity((&entry)[-1])) {
        for (auto [next, end] = forbidden_.equal_range(entry.member.record); next != end; ++next) {
          result_.forbidden_.emplace(result_.pool.size(), next->second);
        }
        result_.pool.add(texts_[entry.words], texts_[entry.brand], entry.claim);
        result_.seats.push_back({PresentPage::no_page, entry.is_fixed, false, entry.least_confidence});
        result_.hashes.push_back(hash_of(texts_[entry.words], static_cast<Hash>(entry.claim.gtin)));
        result_.starts_.push_back(static_cast<std::uint32_t>(result_.members_.size()));
      }
      std::uint32_t& page = result_.seats.back().page;
      page = page != PresentPage::no_page ? page : entry.member.page;
      result_.members_.push_back(entry.member);
    }
    result_.starts_.push_back(static_cast<std::uint32_t>(result_.members_.size()));
    for (const std::string& name : aliases_.first_names()) {
      result_.pool.add_brand(name);
    }
  }

 private:
  struct Entry {
    TextPool::Ref words;
    TextPool::Ref brand;
    Member member;
    Claim claim;
    float least_confidence;
    bool is_fixed;
  };

  /// Its pin has lapsed, or the product that it was on has been discarded.
  bool waits_for_a_person(const LooseOffer& offer, std::span<const Decision> decisions) {
    const auto is_discarded = [](const std::optional<MadeProduct>& made) {
      return made && made->origin == MadeProduct::Origin::discarded;
    };
    const MatchKey gtin = offer.article.keys.gtin;
    return (gtin != 0 && is_discarded(MadeProducts(store_).with_key(gtin))) ||
           std::ranges::any_of(decisions, [&](const Decision& decision) {
             return decision.is_pin || is_discarded(MadeProducts(store_).find(decision.product));
           });
  }

  std::uint32_t page_of(const std::string& product) {
    if (product.empty()) {
      return PresentPage::no_page;
    }
    const auto [page, is_new] = pages_.try_emplace(product, result_.products.size());
    is_new ? result_.products.push_back(product) : void();
    return page->second;
  }

  Store& store_;
  ShopTitles& result_;
  BrandAliases aliases_;
  std::uint32_t shops_ = 0;
  LargeArray<Entry> entries_;
  TextPool texts_;
  std::unordered_map<std::string, std::uint32_t> pages_;
  std::multimap<RecordNumber, std::string> forbidden_;
  std::string none_;
};

ShopTitles::ShopTitles(Store& store, const Settings& settings, const std::stop_token& stop) {
  {
    Gatherer gatherer(store, *this);
    for (const FeedState& feed : store.feeds().all()) {
      if (const ShopPointer shop = settings.find(feed.name); feed.name != catalog_id) {
        // A shop whose file is gone or broken keeps the site's settings.
        gatherer.read_shop(feed.key, (shop ? *shop : settings.site.defaults).title_threshold(),
                           settings.site.min_shops == 1, stop);
      }
    }
    gatherer.finish();
  }
  pool.seal();
}

bool ShopTitles::forbids(Row row, std::string_view product) const {
  const auto [begin, end] = forbidden_.equal_range(row);
  return std::any_of(begin, end, [&](const auto& forbid) { return forbid.second == product; });
}

bool ShopTitles::may_meet(Row one, Row other) const {
  const auto shuns = [&](Row row, Row mate) {
    return seats[mate].page != PresentPage::no_page && forbids(row, products[seats[mate].page]);
  };
  return !shuns(one, other) && !shuns(other, one);
}

}  // namespace pricefeed
