#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "feed/doubt/doubts.hpp"
#include "feed/mapping/mapper.hpp"
#include "feed/read/reader.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A file with a shop's settings applied: its layout is found, and its preset recognised. Threads may share
/// it, each with a parser and a mapper of its own.
class OpenedFeed {
 public:
  /// Throws a Refusal for a file that is no feed.
  OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop, Store& store,
             Time now, Overlays overlays = {});

  const ShopSettings& shop() const { return shop_; }
  const FeedContent& content() const { return content_; }
  const Layout& layout() const { return content_.layout(); }
  const Plan& plan() const { return plan_; }
  const Overlays& overlays() const { return tables_.overlays; }

  /// While this stays the same, a raw record with the same hash gives the same offer.
  Hash reading() const;

  std::unique_ptr<Splitter> splitter() const { return content_.splitter(); }
  std::unique_ptr<Parser> parser() const { return content_.parser(selection_); }
  Reader reader() const { return content_.reader(selection_); }
  Mapper mapper() const;

  /// Who sells an id in this file.
  struct Sellers {
    Hash first = 0;
    bool are_several = false;
    bool has_blank = false;  ///< One of its records names no seller.
  };

  /// The first call takes a pass over the feed.
  Sellers sellers_of(std::string_view id) const;

 private:
  // Each takes a pass of its own, so that the answer does not depend on which records are known.
  char decimal_mark() const;
  DateOrders date_orders(std::size_t field) const;
  std::int64_t best_row_rank(const Offer& offer) const;
  Mapper::WholeFeed whole_feed() const;

  void for_each_record(const std::function<void(const Mapped&)>& visit) const;
  void check_sections() const;

  const ShopSettings& shop_;
  Time now_;
  FeedContent content_;
  Plan plan_;
  Tables tables_;
  Selection selection_;

  mutable std::recursive_mutex mutex_;
  mutable std::optional<char> decimal_mark_;
  mutable std::map<std::size_t, DateOrders> date_orders_;
  mutable std::optional<std::unordered_map<Hash, std::int64_t>> best_ranks_;
  mutable std::optional<std::unordered_map<Hash, Sellers>> sellers_;
};

}  // namespace pricefeed
