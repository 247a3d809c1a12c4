#include "operate/search/search.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "operate/search/indexing.hpp"
#include "store/fault.hpp"

namespace pricefeed {

namespace {

/// One search. The index gives what it has, and the rest is read and tested record by record.
class Search {
 public:
  Search(Store& store, const SearchRequest& request, std::optional<SearchIndex> index)
      : store_(store),
        request_(request),
        index_(std::move(index)),
        snapshot_(store.snapshot()),
        probes_(probes_for(request.text, request.fit)),
        read_hits_(probes_.size()),
        wanted_(request.offset + request.limit + 1) {
    for (const FeedState& feed : store.feeds().all()) {
      if (request.shop.empty() ? feed.name != catalog_id : feed.name == request.shop) {
        feeds_[feed.key] = feed.name;
      }
    }
  }

  SearchResult run(const Settings& settings) && {
    if (feeds_.empty()) {
      return {};
    }
    read_versions();
    read_kept_files(settings);
    add_exact_ids();
    for (std::size_t at = 0; at < probes_.size() && !is_full(); ++at) {
      if (!probes_[at].is_last_resort || result_.hits.empty()) {
        if (index_) {
          add_indexed(probes_[at]);
        }
        std::ranges::for_each(read_hits_[at], [&](const Hit& hit) { add(hit); });
      }
    }
    std::vector<Hit>& hits = result_.hits;
    result_.has_more = is_full();
    hits.resize(std::min(hits.size(), wanted_ - 1));
    hits.erase(hits.begin(),
               hits.begin() + static_cast<std::ptrdiff_t>(std::min(request_.offset, hits.size())));
    for (Hit& hit : hits) {
      hit.unstored_as = hit.unstored_as.empty() ? state_in_files(hit) : hit.unstored_as;
    }
    return std::move(result_);
  }

 private:
  bool is_full() const { return result_.hits.size() >= wanted_; }

  /// A removed offer is worth explaining, and a removed product is not.
  bool is_removed_product(FeedKey feed, const std::string& id) {
    return request_.shop == catalog_id && !store_.records().live(feed, id);
  }

  /// An offer that has left the database may still be in the shop's files, where it is skipped, filtered or
  /// held.
  std::string state_in_files(const Hit& hit) {
    const FeedKey feed = store_.feeds().state_of(hit.shop).key;
    std::string state;
    if (!store_.records().live(feed, hit.id)) {
      state = read_states_[{feed, hit.id}];
      const auto take = [&](const UnstoredRecord& record) {
        state = record.id == hit.id ? record.state : state;
        return true;
      };
      if (index_ && indexed_files_.contains(feed)) {
        const Probe by_id = probes_for(hit.id, WordFit::whole).front();
        index_->find(
            fmt::format("({}) AND {}", by_id.to_query({}), feed_term(feed)), [](VersionId) { return true; },
            take);
      }
    }
    return state;
  }

  void add(const Hit& hit) {
    if (!is_full() && seen_.emplace(hit.shop, hit.id, hit.id.empty() ? hit.title : "").second) {
      result_.hits.push_back(hit);
    }
  }

  void test(FeedKey feed, const Offer& record, const std::string& unstored_as) {
    const std::vector<std::string> terms = terms_of(record);
    const auto at = static_cast<std::size_t>(
        std::ranges::find_if(probes_, [&](const Probe& probe) { return probe.fits(terms); }) -
        probes_.begin());
    if (at < probes_.size() && read_hits_[at].size() < 2 * wanted_ && !is_removed_product(feed, record.id)) {
      read_hits_[at].push_back({feeds_.at(feed), record.id, record.title, probes_[at].by, unstored_as});
    }
  }

  void read_versions() {
    constexpr VersionId most_if_quick = 30'000;
    VersionId left = most_if_quick;
    for (const VersionRange& range :
         versions_after(store_, index_ ? index_->cursor() : SearchIndex::Cursor{})) {
      if (!feeds_.contains(range.feed)) {
        continue;
      }
      if (request_.is_quick && range.end - range.first > left) {
        result_.is_partial = true;
        continue;
      }
      left -= range.end - range.first;
      FindableRecords(store_).for_each(range,
                                       [&](VersionId, const Offer& record) { test(range.feed, record, ""); });
    }
  }

  void read_kept_files(const Settings& settings) {
    constexpr std::int64_t most_bytes_if_quick = 4 << 20;
    constexpr std::int64_t bytes_for_opening = 100 << 10;
    std::int64_t left = most_bytes_if_quick;
    std::map<FeedKey, Hash> stamps = index_ ? index_->file_stamps() : std::map<FeedKey, Hash>();
    for (const UnstoredFiles& files :
         request_.shop == catalog_id ? std::vector<UnstoredFiles>() : UnstoredFiles::all(store_, settings)) {
      if (!feeds_.contains(files.feed())) {
        continue;
      }
      const bool is_indexed = stamps[files.feed()] == files.stamp();
      const std::int64_t size = is_indexed ? 0 : files.size(store_) + bytes_for_opening;
      // Where there is no time to read the files, what the index has of the earlier ones is better than
      // nothing.
      if (is_indexed || (request_.is_quick && size > left)) {
        result_.is_partial = result_.is_partial || stamps[files.feed()] == 0;
        indexed_files_.insert(files.feed());
        continue;
      }
      left -= size;
      files.for_each(store_, request_.stop, [&](const UnstoredRecord& record, const Offer& offer) {
        test(record.feed, offer, record.state);
        read_states_[{record.feed, record.id}] = record.state;
      });
    }
  }

  void add_exact_ids() {
    std::string id;
    assign_clean(id, request_.text);
    for (const auto& [feed, name] : feeds_) {
      if (const auto record = store_.records().current(feed, id); record && !is_removed_product(feed, id)) {
        Version last = record->version;
        if (last.deleted) {
          store_.records().load(last.previous, last);
        }
        add({name, id, last.offer.title, "id"});
      }
    }
  }

  void add_indexed(const Probe& probe) {
    const auto add_version = [&](VersionId version) {
      FindableRecords records(store_);
      const FeedKey feed = records.feed_of(version);
      records.for_each({0, feed, version, version + 1}, [&](VersionId, const Offer& record) {
        if (feeds_.contains(feed) && !is_removed_product(feed, record.id)) {
          add({feeds_.at(feed), record.id, record.title, probe.by});
        }
      });
      return !is_full();
    };
    const auto add_unstored = [&](const UnstoredRecord& record) {
      if (indexed_files_.contains(record.feed)) {
        add({feeds_.at(record.feed), record.id, record.title, probe.by, record.state});
      }
      return !is_full();
    };
    const std::string query =
        probe.to_query([&](const std::string& start) { return index_->words_from(start); });
    index_->find(request_.shop.empty()
                     ? fmt::format("({}) NOT {}", query, feed_term(store_.feeds().catalog().key))
                     : fmt::format("({}) AND {}", query, feed_term(feeds_.begin()->first)),
                 add_version, add_unstored);
  }

  Store& store_;
  const SearchRequest& request_;
  std::optional<SearchIndex> index_;
  Transaction snapshot_;  ///< It is taken after the index is opened, so the index is never ahead of it.
  std::vector<Probe> probes_;
  std::vector<std::vector<Hit>> read_hits_;  ///< By probe.
  std::size_t wanted_;
  std::map<FeedKey, std::string> feeds_;
  std::set<FeedKey> indexed_files_;
  std::map<std::pair<FeedKey, std::string>, std::string> read_states_;
  std::set<std::tuple<std::string, std::string, std::string>> seen_;
  SearchResult result_;
};

SearchResult search_as_typed(Store& store, const Settings& settings, const SearchRequest& request) {
  if (trim(request.text).empty() || find_invalid_utf8(request.text) != std::string::npos) {
    return {};
  }
  try {
    return Search(store, request, SearchIndex::open_to_read(store.folder(), index_stamp(store)))
        .run(settings);
  } catch (const DatabaseFault&) {  // If it is not the index that is damaged, the fault comes again.
    SearchIndex::discard(store.folder());
    return Search(store, request, std::nullopt).run(settings);
  }
}

}  // namespace

// The console and the mails name an offer as in `acme K-17`. A shop's id may also be a brand.
SearchResult search(Store& store, const Settings& settings, const SearchRequest& request) {
  const std::string_view text = trim(request.text);
  const std::size_t space = std::min(text.find(' '), text.size());
  SearchRequest in_shop = request;
  in_shop.shop = ascii_lower(text.substr(0, space));
  in_shop.text = text.substr(space);
  const bool names_shop = (request.shop.empty() || request.shop == in_shop.shop) &&
                          in_shop.shop != catalog_id && store.feeds().find(in_shop.shop);
  SearchResult own = names_shop ? search_as_typed(store, settings, in_shop) : SearchResult{};
  if (!own.hits.empty() && own.hits.front().by == "id") {
    return own;
  }
  SearchResult all = search_as_typed(store, settings, request);
  return all.hits.empty() && names_shop ? own : all;
}

}  // namespace pricefeed
