#include "operate/actions/moving.hpp"

#include <fstream>

#include "feed/unpack/sha256.hpp"
#include "import/place/market_review.hpp"
#include "import/place/matching.hpp"
#include "import/place/place.hpp"
#include "model/request_error.hpp"
#include "operate/actions/housekeeping.hpp"
#include "operate/actions/ordered_imports.hpp"
#include "operate/inspect/status.hpp"
#include "store/catalog/product_summaries.hpp"
#include "store/market/price_bands.hpp"
#include "store/records/record_writer.hpp"
#include "store/records/shop_copy.hpp"
#include "store/records/version_stager.hpp"
#include "store/sqlite/schema.hpp"

namespace pricefeed {
namespace {

// The file is a SQLite database, and after it one line: these words, the format, and the SHA-256 of the
// database.
constexpr std::string_view seal_start = "\npricefeed shop ";
constexpr std::int64_t seal_size = seal_start.size() + 4 + 64 + 1;

std::string seal_for(const File& file, std::int64_t size) {
  Sha256 sha;
  pour(file, [&](std::string_view bytes) {
    bytes = bytes.substr(0, static_cast<std::size_t>(size));
    size -= std::ssize(bytes);
    sha.add(bytes);
  });
  return fmt::format("{}{:03} {}\n", seal_start, format_version, sha.hex());
}

/// Returns the start of its checksum.
std::string check_seal(const std::filesystem::path& path) {
  const File file = File::open(path);
  const std::int64_t size = std::max<std::int64_t>(file.status().st_size - seal_size, 0);
  std::string seal(seal_size, ' ');
  file.read_at(size, seal);
  if (!seal.starts_with(seal_start)) {
    throw RequestError("{} is not from `pricefeed move-out`, or is cut off.", path.string());
  }
  if (const auto format = parse_integer(seal.substr(seal_start.size(), 3)); format != format_version) {
    throw RequestError(
        "{} has format version {}, and this pricefeed has {}. Give both servers the same release.",
        path.string(), format.value_or(0), format_version);
  }
  if (seal != seal_for(file, size)) {
    throw RequestError("{} is damaged: it fails its checksum. Copy it again.", path.string());
  }
  return seal.substr(seal_start.size() + 4, 12);
}

void freeze(Store& store, FeedKey feed) {
  Transaction transaction = store.write(Store::Durability::full);
  store.feeds().set_moved_out(feed);
  transaction.commit();
}

void remove_offers(Store& store, const Settings& settings, const std::string& shop, FeedLock lock,
                   Action action, const ImportOptions& options) {
  if (const Report report = run_import(store, settings_or_defaults(settings, shop),
                                       {from::Nothing{}, Approval{action}, std::move(lock)}, options);
      !is_accepted(report.outcome)) {
    throw RequestError("The offers of {} could not be removed here. {}", shop,
                       report.reasons.front().message());
  }
}

/// Refuses a file that would cost this server something that it cannot get back.
void check_may_replace(Store& store, const Settings& settings, const FeedState& here, ShopCopy& copy,
                       Time now) {
  const std::string shop = copy.shop();
  // The daemon fetches a shop as soon as it has its settings file, which may be before the shop moves in.
  const bool is_fetched_lately =
      here.known_since >= now - std::chrono::days(1) && !(here.accepted && here.accepted->was_pushed());
  if (here.is_free || (here.offers > 0 && !here.has_moved_out() && !is_fetched_lately)) {
    throw RequestError(
        "This server has a shop {0} with a history of its own. To replace it, run `pricefeed remove {0}` "
        "first.",
        shop);
  }
  if (const auto past = store.overrides().after(0, here.key, "");
      !past.empty() && past.front().action == Action::move_out && here.confirmed_at > copy.confirmed_at()) {
    throw RequestError("This file is older than the one with which {} last moved out of this server.", shop);
  }
  if (settings.catalog && !settings.catalog->fetch.url.empty() && !store.feeds().catalog().confirmed_at) {
    throw RequestError("The offers of {} would lose their products. Run `pricefeed import catalog` first.",
                       shop);
  }
}

/// Matches the offers to this server's catalogue, and judges them by its shops.
void place_newcomers(Store& store, FeedKey feed, Time now, MovedIn& moved) {
  for (const Decision& decision : store.decisions().all(feed)) {
    if (decision.pins() && !product_with(store, decision.product)) {
      store.decisions().lapse_pin_of(feed, decision.offer,
                                     "the shop then moved to a server without that product");
      ++moved.lapsed_pins;
    }
  }
  PriceBands(store).start_if_needed();
  PriceBands(store).put_off(feed);
  Placements offers{feed, now};
  store.records().for_each_head(feed, [&](const Head& head) {
    if (head.digest) {
      Placement& offer = offers.add(head);
      offer.needs_match = true;
      offer.match = head.match == MatchKind::title && !product_with(store, head.product) ? MatchKind::no_key
                                                                                         : head.match;
    }
  });
  offers.sort();
  place(store, offers, {.keeps_title_matches = true});
  moved.rematched = std::ranges::count_if(
      offers.records, [](const Placement& offer) { return offer.was_matched && offer.has_new_product; });
  commit_placements(store, offers);
  ProductSummaries(store).mark_all_of(feed);
  review_markets(store, now);
}

}  // namespace

std::int64_t move_out(Store& store, const Settings& settings, const std::string& shop,
                      const std::filesystem::path& file, const ImportOptions& options) {
  require_shop(store, settings, shop);
  FeedLock lock(store.folder(), shop, options.stop);
  const FeedState feed = store.feeds().state_of(shop);
  if (feed.key == 0 || (feed.has_moved_out() && feed.offers == 0)) {
    throw RequestError("{} has {}, so there is nothing to move.", shop,
                       feed.key == 0 ? "never been imported" : "moved out already");
  }
  write_copy(store.folder(), file, [&](const std::filesystem::path& path) {
    ShopCopy(store, path).write(feed);
    const File written = File::open(path);
    std::ofstream sealed(path, std::ios::app);
    if (!(sealed << seal_for(written, written.status().st_size)).flush()) {
      throw std::runtime_error("its checksum could not be written");
    }
  });
  freeze(store, feed.key);
  remove_offers(store, settings, shop, std::move(lock), Action::move_out, options);
  return feed.offers;
}

MovedIn move_in(Store& store, const Settings& settings, const std::filesystem::path& file,
                const ImportOptions& options) {
  const Override entry{.action = Action::move_in,
                       .by = options.by,
                       .time = options.clock(),
                       .detail = "file " + check_seal(file)};
  ShopCopy copy(store, file);
  MovedIn moved{copy.shop()};
  check_shop_id(moved.shop);
  const FeedLock turn(store.folder(), moved.shop, options.stop, FeedLock::Kind::turn);
  const FeedState here = store.feeds().state_of(moved.shop);
  if (here.offers > 0 && !here.has_moved_out() &&
      std::ranges::count(store.overrides().after(0, here.key, ""), entry.detail, &Override::detail) > 0) {
    moved.was_here = true;
    return moved;
  }
  check_may_replace(store, settings, here, copy, entry.time);
  if (here.offers > 0) {
    freeze(store, here.key);
    remove_offers(store, settings, moved.shop, FeedLock(store.folder(), moved.shop, options.stop),
                  Action::remove, options);
  }
  const FeedLock lock(store.folder(), moved.shop, options.stop);
  VersionStager::discard_staged(store, here.key);
  RecordWriter(store).discard_staged(here.key);
  copy.keep_files();
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().create(moved.shop).key;
  copy.take_in(feed, entry.time);
  store.feeds().expire_verdict(feed);
  store.overrides().add(feed, entry);
  place_newcomers(store, feed, options.clock(), moved);
  transaction.commit();
  File::open_or_create(store.folder().reload_request());
  return moved;
}

}  // namespace pricefeed
