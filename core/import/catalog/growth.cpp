#include "import/catalog/growth.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/os/build_info.hpp"
#include "base/os/interrupted.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "import/catalog/gardener.hpp"
#include "model/gtin.hpp"
#include "model/thresholds.hpp"
#include "rules/match/keys.hpp"
#include "store/catalog/articles.hpp"
#include "store/records/bookmarks.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {

namespace {

constexpr std::string_view id_prefix = "gtin-";

/// The sorted keys to look at again. After position 0 they are all.
std::vector<MatchKey> keys_in_question(Store& store, bool grows, Position after) {
  MadeProducts made(store);
  std::vector<MatchKey> keys = after == 0 ? made.all_keys() : std::vector<MatchKey>();
  const bool has_made = made.has_any();
  const bool has_open_sizes = store.product_keys().has_open_sizes();
  const FeedKey catalog = store.feeds().catalog().key;
  const BrandAliases aliases(store.product_keys().brand_aliases());
  Version version;
  const auto consider_product = [&](const Head& head) {
    if (const auto gtin = head.id.starts_with(id_prefix) && !head.digest
                              ? Gtin::parse(head.id.substr(id_prefix.size()))
                              : std::nullopt) {
      keys.push_back(gtin->number());  // The id is free again.
    }
    if (!has_made || after == 0) {
      return;
    }
    std::ranges::copy(made.keys_moved_to(head.id), std::back_inserter(keys));
    if (!made.find(head.id) && store.records().load(head.version, version)) {
      std::ranges::copy_if(keys_of_product(version.offer, aliases), std::back_inserter(keys),
                           [&](MatchKey key) { return made.with_key(key).has_value(); });
    }
  };
  const auto is_in_question = [&](const ArticleChange& change) {
    const MatchKind kind = change.head.match;
    const std::string& product = change.head.product;
    const MatchKey gtin = change.head.keys.gtin;
    if (product.empty() || is_grouped(kind)) {
      return grows || has_open_sizes || (has_made && made.with_key(gtin));
    }
    if (name_of(kind) != "gtin") {
      return (kind == MatchKind::gtin_pin || kind == MatchKind::mpn) && has_made && made.with_key(gtin);
    }
    return product == made_id_of(gtin) && has_made
               ? change.has_new_texts
               : has_open_sizes && store.product_keys().size_under(gtin).empty();
  };
  StoredArticles(store).for_each_change(after, [&](const ArticleChange& change) {
    const Head& head = change.head;
    if (change.feed == catalog) {
      consider_product(head);
      return true;
    }
    if (head.keys.gtin != 0 && is_in_question(change)) {
      keys.push_back(head.keys.gtin);
    }
    if (change.former_gtin != 0 && change.former_gtin != head.keys.gtin) {
      keys.push_back(change.former_gtin);
    }
    return true;
  });
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace

std::string Growth::in_words() const {
  std::vector<std::string> parts;
  if (made > 0) {
    parts.push_back(fmt::format("made {} from the shops' GTINs", counted(made, "product")));
  }
  if (grouped > 0) {
    parts.push_back(fmt::format("made {} from the shops' titles", counted(grouped, "product")));
  }
  if (moved > 0) {
    parts.push_back(fmt::format("moved the offers of {} to another", counted(moved, "made product")));
  }
  return joined(parts, ", and ", std::identity());
}

std::string digits_of(MatchKey gtin) {
  return fmt::format("{:0{}}", gtin, gtin < 100'000'000 ? 8 : 13);
}

std::string made_id_of(MatchKey gtin) {
  return std::string(id_prefix) + digits_of(gtin);
}

std::string made_id_from(Hash name) {
  return fmt::format("made-{:012x}", name >> 16);
}

void grow_from_gtins(Store& store, const SiteSettings& site, Growth& growth, const Clock& clock,
                     const std::stop_token& stop) {
  const bool grows = site.grows_catalog();
  Bookmarks bookmarks(store, Bookmarks::Work::growth);
  Bookmark reached{grows ? hash_of(build_info::source_digest(), static_cast<Hash>(site.min_shops)) : 0};
  std::vector<MatchKey> keys;
  LargeArray<OfferWithGtin> carriers;
  {
    const Transaction snapshot = store.snapshot();
    reached.position = Stream(store).last_position(std::nullopt);
    const Bookmark last = bookmarks.of(Bookmarks::whole_site).value_or(Bookmark{});
    if (last == reached || (!grows && last.stamp == 0 && !MadeProducts(store).has_any() &&
                            !store.product_keys().has_open_sizes())) {
      return;
    }
    keys = keys_in_question(store, grows, last.stamp == reached.stamp ? last.position : 0);
    if (!keys.empty()) {
      carriers = carriers_of(store, keys);
    }
  }
  for (std::span<const MatchKey> rest = keys; !rest.empty();) {
    const auto part = rest.first(std::min(rest.size(), threshold::grown_keys_per_commit));
    rest = rest.subspan(part.size());
    GtinProductMaker gardener(store, grows ? std::optional(site.min_shops) : std::nullopt, part.size(),
                              clock(), growth, stop);
    for (const MatchKey key : part) {
      throw_if_stopped(stop);
      gardener.tend(key, {std::ranges::lower_bound(carriers, key, {}, &OfferWithGtin::gtin),
                          std::ranges::upper_bound(carriers, key, {}, &OfferWithGtin::gtin)});
    }
    gardener.commit(clock);
  }
  Transaction transaction = store.write(Store::Durability::lazy);
  bookmarks.set(Bookmarks::whole_site, reached);
  transaction.commit();
}

}  // namespace pricefeed
