#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "base/memory/hash_index.hpp"
#include "base/memory/text_pool.hpp"
#include "feed/mapping/mapped.hpp"
#include "model/report.hpp"

namespace pricefeed {

/// A supplement's records by their id, ready to be laid over the main feed's offers. Once it is sealed,
/// threads may share it.
class Overlay {
 public:
  /// `name` is for people, as in "supplement stock". With `takes_main_vat`, its prices are net wherever the
  /// main feed's are.
  Overlay(std::string name, bool takes_main_vat) : name_(std::move(name)), takes_main_vat_(takes_main_vat) {}

  /// Takes a record of the supplement, usable or not. The first with an id counts.
  void add(const Mapped& record, std::int64_t line, bool names_currency);
  void seal() { is_used_ = std::vector<std::atomic<bool>>(rows_.size()); }

  /// What it may have to ask about the main feed.
  struct MainFeed {
    const std::function<bool(std::string_view id)>& has_several_sellers;
    /// Gives the sale the dates of the main feed's record. Returns false if they cannot be read.
    std::function<bool(Sale&)> read_sale_window;
  };

  /// Puts the supplement's values in the place of the record's. A row without a seller is for an id that has
  /// only one.
  void apply(Mapped& record, const MainFeed& main) const;
  /// Whether it has a row with that id, for any seller.
  bool has_id(std::string_view id) const;

  /// The faults of its records, and the rows that no record has asked for so far.
  std::vector<Warning> warnings() const;

  std::int64_t size() const { return std::ssize(rows_); }

  /// The same for the same values, in any order.
  Hash digest() const { return digest_; }

 private:
  /// The values that most supplements have, in little memory. Empty text and a price of 0 replace nothing.
  struct Row {
    TextPool::Ref id;
    TextPool::Ref seller;
    TextPool::Ref currency;
    TextPool::Ref availability;
    TextPool::Ref delivery_time;
    std::int64_t line;
    Money price;
    std::optional<Money> regular_price;
    std::optional<Sale> sale;
    std::optional<Money> shipping;
    std::optional<std::int64_t> stock;
    std::size_t other_texts;  ///< Its position in `other_texts_`.
  };

  std::optional<HashIndex::Row> find(std::string_view id, std::string_view seller) const;
  void apply_prices(const Row& row, Mapped& record, const MainFeed& main) const;
  void apply_stock(const Row& row, Offer& offer) const;

  std::string name_;
  bool takes_main_vat_;
  LargeArray<Row> rows_;
  TextPool texts_;
  std::vector<Offer> other_texts_{1};  ///< The first is blank.
  HashIndex index_;
  HashIndex first_by_id_;
  mutable std::vector<std::atomic<bool>> is_used_;
  std::vector<Warning> warnings_;

  Hash digest_ = 0;
};

using Overlays = std::vector<std::shared_ptr<const Overlay>>;

}  // namespace pricefeed
