#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>

#include "doubt/doubts.hpp"
#include "mapping/mapper.hpp"
#include "read/reader.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A file with a shop's settings applied: its layout is found, and its preset recognised. Threads may share
/// it, each with a parser and a mapper of its own.
class OpenedFeed {
 public:
  /// Throws a Refusal for a file that is no feed.
  OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop, Store& store,
             bool may_guess_layout = false);

  /// Opens the file with a guessed layout, if it is then read as the shop's last accepted file was. That
  /// saves a pass over a large JSON feed, but reading it may throw a WrongGuess.
  static std::unique_ptr<OpenedFeed> as_last_time(const File& file, const std::string& http_charset,
                                                  const ShopSettings& shop, Store& store);

  const ShopSettings& shop() const { return shop_; }
  const Layout& layout() const { return layout_; }
  const Plan& plan() const { return plan_; }
  std::int64_t file_size() const { return file_size_; }

  /// While this stays the same, a raw record with the same hash gives the same offer.
  Hash reading() const;

  std::unique_ptr<Splitter> splitter() const { return Splitter::open(text_, layout_); }
  std::unique_ptr<Parser> parser() const { return Parser::open(text_, layout_, selection_); }
  Reader reader() const { return {text_, layout_, selection_}; }
  Mapper mapper() const;

 private:
  // Each takes a pass of its own, so that the answer does not depend on which records are known.
  char decimal_mark() const;
  bool has_preferred_currency(std::string_view id) const;

  const ShopSettings& shop_;
  std::int64_t file_size_;
  FeedText text_;
  Layout layout_;
  Plan plan_;
  Tables tables_;
  Selection selection_;

  mutable std::recursive_mutex mutex_;
  mutable std::optional<char> decimal_mark_;
  mutable std::optional<std::unordered_set<Hash>> preferred_ids_;
};

}  // namespace pricefeed
