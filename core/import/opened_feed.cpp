#include "import/opened_feed.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "import/relations.hpp"
#include "mapping/pricing.hpp"
#include "mapping/recognition.hpp"

namespace pricefeed {

namespace {

Layout layout_of(const FeedText& text, const ShopSettings& shop, bool may_guess) {
  ReadOptions options = shop.read;
  options.may_guess_layout = may_guess;
  return detect_layout(text, options, essentials_finder(shop.mapping));
}

}  // namespace

OpenedFeed::OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop,
                       Store& store, bool may_guess_layout)
    : shop_(shop),
      file_size_(file.status().st_size),
      text_(file, shop.read.encoding, http_charset),
      layout_(layout_of(text_, shop, may_guess_layout)),
      plan_(make_plan(shop.mapping, layout_, store.feeds().currencies(store.feeds().state_of(shop.id).key))),
      tables_{load_relations(store, plan_, &text_), plan_.inheritance != nullptr
                                                        ? read_inherited(text_, layout_, plan_)
                                                        : std::map<std::size_t, Table>()},
      selection_(plan_.selection(shop.mapping.country)) {}

std::unique_ptr<OpenedFeed> OpenedFeed::as_last_time(const File& file, const std::string& http_charset,
                                                     const ShopSettings& shop, Store& store) {
  const auto last = store.feeds().state_of(shop.id).accepted;
  try {
    auto feed = std::make_unique<OpenedFeed>(file, http_charset, shop, store, last.has_value());
    if (!feed->layout().is_guessed || feed->reading() == last->reading) {
      return feed;
    }
  } catch (const Refusal&) {  // The whole file may show a better layout.
  } catch (const WrongGuess&) {
  }
  return std::make_unique<OpenedFeed>(file, http_charset, shop, store);
}

Hash OpenedFeed::reading() const {
  const std::string form = fmt::format("{} {} {} {} {}", name_of(layout_.format), text_.encoding(),
                                       fmt::join(layout_.record_path, "/"),
                                       fmt::join(layout_.variant_path, "/"), layout_.seeks_variants);
  return hash_of(form, shop_.reading_fingerprint ^ plan_.digest()) ^ tables_.digest();
}

Mapper OpenedFeed::mapper() const {
  return {shop_.mapping,
          plan_,
          tables_,
          {[this] { return decimal_mark(); },
           [this](std::string_view id) { return has_preferred_currency(id); }}};
}

char OpenedFeed::decimal_mark() const {
  const std::lock_guard lock(mutex_);
  if (!decimal_mark_) {
    FieldValues fields(plan_, tables_, shop_.mapping.zone, nullptr);
    Reader records = reader();
    decimal_mark_ = agreed_decimal_mark(records, fields);
  }
  return *decimal_mark_;
}

bool OpenedFeed::has_preferred_currency(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  if (!preferred_ids_) {
    std::unordered_set<Hash> ids;
    Mapper each_row(shop_.mapping, plan_, tables_, {[this] { return decimal_mark(); }});
    for (Reader records = reader(); const Record* record = records.next();) {
      if (const Mapped& mapped = each_row.map(*record);
          mapped.status == Mapped::Status::usable && mapped.offer.currency == plan_.preferred_currency) {
        ids.insert(hash_of(mapped.offer.id));
      }
    }
    preferred_ids_ = std::move(ids);
  }
  return preferred_ids_->contains(hash_of(id));
}

}  // namespace pricefeed
