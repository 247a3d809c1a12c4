#include "feed/mapping/overlay.hpp"

#include <algorithm>
#include <array>

#include "base/json/json.hpp"
#include "base/text/text.hpp"

namespace pricefeed {

namespace {

constexpr std::array rare_texts{&Offer::title,       &Offer::brand,        &Offer::gtin,  &Offer::mpn,
                                &Offer::condition,   &Offer::url,          &Offer::image, &Offer::category,
                                &Offer::description, &Offer::variant_group};

/// The members of both JSON objects. Of two with one key, the second's counts.
std::string merged(const std::string& first, const std::string& second) {
  return first.empty() ? second
                       : Json::parse(first.substr(0, first.size() - 1) + "," + second.substr(1)).str();
}

}  // namespace

std::optional<HashIndex::Row> Overlay::find(std::string_view id, std::string_view seller) const {
  return index_.find(hash_of(id, hash_of(seller)), [&](HashIndex::Row at) {
    return texts_[rows_[at].id] == id && texts_[rows_[at].seller] == seller;
  });
}

void Overlay::add(const Mapped& record, std::int64_t line, bool names_currency) {
  const Offer& offer = record.offer;
  for (const Fault& fault : record.faults) {
    add_warning(warnings_, fault.code, line, offer.id, fault.value, name_);
  }
  if (record.status != Mapped::Status::usable) {
    return;
  }
  if (find(offer.id, offer.seller)) {
    return add_warning(warnings_, Code::duplicate_id, line, offer.id, "", name_);
  }
  const bool has_others = !offer.extra.empty() || !offer.variant.empty() || !offer.content.empty() ||
                          std::ranges::any_of(rare_texts, [&](auto text) { return !(offer.*text).empty(); });
  if (!has_id(offer.id)) {
    first_by_id_.insert(hash_of(offer.id), static_cast<HashIndex::Row>(rows_.size()));
  }
  index_.insert(hash_of(offer.id, hash_of(offer.seller)), static_cast<HashIndex::Row>(rows_.size()));
  rows_.push_back({texts_.add(offer.id), texts_.add(offer.seller),
                   texts_.add(names_currency ? offer.currency : ""), texts_.add(offer.availability),
                   texts_.add(shortened(offer.delivery_time, 1000)), line, offer.price, offer.regular_price,
                   offer.sale, offer.shipping, offer.stock, has_others ? other_texts_.size() : 0});
  if (has_others) {
    other_texts_.push_back(offer);
  }
  digest_ += hash_of(offer.id, digest_of(offer));
}

void Overlay::apply(Mapped& record, const MainFeed& main) const {
  Offer& offer = record.offer;
  auto found = find(offer.id, offer.seller);
  if (!found && !offer.seller.empty() && (found = find(offer.id, "")) && main.has_several_sellers(offer.id)) {
    found.reset();
  }
  if (!found) {
    return;
  }
  is_used_[*found].store(true, std::memory_order_relaxed);
  if (record.status != Mapped::Status::usable) {
    return;
  }
  const Row& row = rows_[*found];
  record.depends_on_context = true;
  apply_prices(row, record, main);
  apply_stock(row, offer);
  const Offer& others = other_texts_[row.other_texts];
  for (const auto text : rare_texts) {
    if (!(others.*text).empty()) {
      offer.*text = others.*text;
    }
  }
  for (const auto object : {&Offer::extra, &Offer::variant}) {
    if (!(others.*object).empty()) {
      offer.*object = merged(offer.*object, others.*object);
    }
  }
  offer.content = others.content.amount_e6 > 0 || offer.content.empty() ? others.content : offer.content;
  record.supplemented_by.append(record.supplemented_by.empty() ? "" : " and ")
      .append(line_in_words(row.line, name_));
}

void Overlay::apply_prices(const Row& row, Mapped& record, const MainFeed& main) const {
  Offer& offer = record.offer;
  if (const std::string_view currency = texts_[row.currency];
      !currency.empty() && currency != offer.currency) {
    record.faults.emplace_back(Code::bad_value,
                               fmt::format("{} is in {}, and the offer in {}", line_in_words(row.line, name_),
                                           currency, offer.currency));
    return;
  }
  const auto gross = [&](Money amount) {
    return takes_main_vat_ ? with_vat(amount, record.vat_added) : amount;
  };
  const bool has_price = row.price.e4 > 0;
  // One of the two is in cents, or has lost its decimal mark, and nothing says which.
  constexpr std::int64_t most_ratio = 30;
  if (const auto [low, high] = std::minmax(row.price.e4, offer.price.e4);
      has_price && high / most_ratio >= low) {
    record.status = Mapped::Status::unreadable_price;
    record.faults.emplace_back(Code::bad_price,
                               fmt::format("{} in the main feed, but {} at {}", to_string(offer.price),
                                           to_string(row.price), line_in_words(row.line, name_)));
    return;
  }
  // The main feed's sale and former price were about another price.
  if (has_price) {
    offer.price = gross(row.price);
    offer.regular_price = row.regular_price ? std::optional(gross(*row.regular_price)) : std::nullopt;
  }
  if (has_price || row.sale) {
    offer.sale = row.sale && row.sale->price.e4 > 0 && gross(row.sale->price) < offer.price
                     ? std::optional(Sale{gross(row.sale->price), row.sale->start, row.sale->end})
                     : std::nullopt;
    if (offer.sale && !offer.sale->start && !offer.sale->end && !main.read_sale_window(*offer.sale)) {
      offer.sale.reset();
    }
    record.has_supplements_price = true;
  }
  offer.shipping = row.shipping ? row.shipping : offer.shipping;
}

void Overlay::apply_stock(const Row& row, Offer& offer) const {
  if (const std::string_view availability = texts_[row.availability]; row.stock || !availability.empty()) {
    // The main feed's count stays only while it agrees.
    offer.stock = row.stock || availability != offer.availability ? row.stock : offer.stock;
    offer.availability = availability;
  }
  if (row.delivery_time.size > 0) {
    offer.delivery_time = texts_[row.delivery_time];
  }
}

bool Overlay::has_id(std::string_view id) const {
  return first_by_id_.find(hash_of(id), [&](HashIndex::Row at) { return texts_[rows_[at].id] == id; })
      .has_value();
}

std::vector<Warning> Overlay::warnings() const {
  std::vector<Warning> warnings = warnings_;
  for (std::size_t at = 0; at < rows_.size(); ++at) {
    if (!is_used_[at]) {
      add_warning(warnings, Code::supplement_id_unknown, rows_[at].line, texts_[rows_[at].id],
                  texts_[rows_[at].seller], name_);
    }
  }
  return warnings;
}

}  // namespace pricefeed
