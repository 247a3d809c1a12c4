#include "import/stages/opened_feed.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/json/json_writer.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/feed_names.hpp"
#include "feed/mapping/pricing.hpp"
#include "feed/mapping/recognition.hpp"
#include "import/stages/relations.hpp"

namespace pricefeed {

namespace {

Plan plan_for(const FeedContent& content, const ShopSettings& shop, Store& store) {
  const auto online_currencies = store.feeds().currencies(store.feeds().state_of(shop.id).key);
  try {
    return make_plan(shop.mapping, content.layout(), online_currencies);
  } catch (const Refusal& refusal) {
    throw refusal.in_part(content.name_of_part(0));
  }
}

Hash key_of(const Offer& offer) {
  return hash_of(offer.id, hash_of(offer.seller));
}

}  // namespace

OpenedFeed::OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop,
                       Store& store, Time now, Overlays overlays)
    : shop_(shop),
      now_(now),
      content_(file, http_charset, shop.read, essentials_finder(shop.mapping)),
      plan_(plan_for(content_, shop, store)),
      tables_{load_relations(store, plan_, &content_),
              plan_.inheritance != nullptr ? read_inherited(content_, plan_) : std::map<std::size_t, Table>(),
              std::move(overlays)},
      selection_(plan_.selection(shop.mapping.country)) {
  check_sections();
}

/// One plan reads all parts. In a part that has its id or its price under another name, every offer would be
/// lost.
void OpenedFeed::check_sections() const {
  for (const auto& [name, text, own] : content_.sections()) {
    if (content_.sections().size() == 1 || own->fields.empty() ||
        (content_.is_paged() && own->format != Format::csv)) {
      continue;
    }
    const FeedNames names(own->fields, {}, own->format, shop_.mapping.country);
    for (const Field field : {Field::id, Field::price}) {
      std::vector<std::string> sources;
      for (const std::size_t source : plan_.sources_of(field)) {
        sources.push_back(plan_.sources[source]);
      }
      if (!sources.empty() &&
          std::ranges::none_of(sources, [&](const std::string& source) { return names.has(source); })) {
        Refusal refusal = Refusal::with_fix(
            Code::parts_differ, R"(It lacks "{}", which the other parts have the {} in. It has: {}.)",
            printable(sources.front()), name_of(field), listed(own->fields));
        refusal.reason.hint = fmt::format("Or list all its names under [fields], as in {} = [{}, \"...\"].",
                                          name_of(field), json_string(printable(sources.front())));
        throw refusal.in_part(name);
      }
    }
  }
}

Hash OpenedFeed::reading() const {
  std::set<std::string> forms;
  for (const auto& [name, text, own] : content_.sections()) {
    forms.insert(fmt::format("{} {} {} {} {} {}", name_of(own->format), own->is_sheet, text.encoding(),
                             fmt::join(own->record_path, "/"), fmt::join(own->variant_path, "/"),
                             own->seeks_variants));
  }
  return hash_of(fmt::format("{}", fmt::join(forms, "\n")), shop_.reading_fingerprint ^ plan_.digest()) ^
         tables_.digest();
}

Mapper::WholeFeed OpenedFeed::whole_feed() const {
  return {[this] { return decimal_mark(); }, [this](std::size_t field) { return date_orders(field); }};
}

Mapper OpenedFeed::mapper() const {
  Mapper::WholeFeed whole = whole_feed();
  whole.best_row_rank = [this](const Offer& offer) { return best_row_rank(offer); };
  whole.has_several_sellers = [this](std::string_view id) { return sellers_of(id).are_several; };
  return {shop_.mapping, plan_, tables_, std::move(whole), now_};
}

DateOrders OpenedFeed::date_orders(std::size_t field) const {
  const std::lock_guard lock(mutex_);
  if (!date_orders_.contains(field)) {
    FieldValues fields(plan_, tables_, shop_.mapping.zone, nullptr);
    Reader records = reader();
    date_orders_[field] = agreed_date_orders(records, fields, field);
  }
  return date_orders_[field];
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

/// Maps each record by itself, without what the other records or a supplement would change.
void OpenedFeed::for_each_record(const std::function<void(const Mapped&)>& visit) const {
  Mapper mapper(shop_.mapping, plan_, tables_, whole_feed(), now_);
  for (Reader records = reader(); const Record* record = records.next();) {
    visit(mapper.map(*record));
  }
}

std::int64_t OpenedFeed::best_row_rank(const Offer& offer) const {
  const std::lock_guard lock(mutex_);
  if (!best_ranks_) {
    std::unordered_map<Hash, std::int64_t> ranks;
    for_each_record([&](const Mapped& mapped) {
      if (mapped.status == Mapped::Status::usable || mapped.status == Mapped::Status::unreadable_price ||
          mapped.status == Mapped::Status::withdrawn) {
        std::int64_t& best = ranks.try_emplace(key_of(mapped.offer), mapped.row_rank).first->second;
        best = std::min(best, mapped.row_rank);
      }
    });
    best_ranks_ = std::move(ranks);
  }
  return best_ranks_->at(key_of(offer));
}

OpenedFeed::Sellers OpenedFeed::sellers_of(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  if (!sellers_) {
    std::unordered_map<Hash, Sellers> by_id;
    for_each_record([&](const Mapped& mapped) {
      if (const Hash seller = hash_of(mapped.offer.seller); mapped.status != Mapped::Status::filtered) {
        Sellers& sellers = by_id.try_emplace(hash_of(mapped.offer.id), Sellers{seller}).first->second;
        sellers.are_several = sellers.are_several || sellers.first != seller;
        sellers.has_blank = sellers.has_blank || mapped.offer.seller.empty();
      }
    });
    sellers_ = std::move(by_id);
  }
  const auto found = sellers_->find(hash_of(id));
  return found != sellers_->end() ? found->second : Sellers{};
}

}  // namespace pricefeed
