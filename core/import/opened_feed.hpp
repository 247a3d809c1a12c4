#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_set>
#include <vector>

#include "doubt/doubts.hpp"
#include "mapping/mapper.hpp"
#include "read/reader.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A file with a shop's settings applied: its layout found, its preset recognised, ready to read and map.
class OpenedFeed {
 public:
  /// Throws a Refusal for a file that is no feed.
  OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop, Store& store);

  const Plan& plan() const { return plan_; }
  Reader& reader() { return *reader_; }
  Mapper& mapper() { return mapper_; }
  const Survey& survey() const { return *survey_; }
  std::int64_t file_size() const { return file_size_; }

  /// Maps a record that the reader has just given, and notes what doubts are judged by.
  const Mapped& map_and_survey(const Record& record);

  /// Surveys every record, in a pass of its own.
  void survey_all(const std::stop_token& stop);

  /// By the records surveyed, once the feed has been read to its end. `known_fields` are sorted.
  std::vector<Doubt> doubts(const std::vector<std::string>& known_fields, Time now) const;

  /// The feed's source fields, sorted, once it has been read to its end. A record that was passed over can
  /// have only names that are `known`, so those that were not met are looked for.
  std::vector<std::string> source_fields(const std::vector<std::string>& known, bool any_passed_over) const;

 private:
  std::unordered_set<Hash> ids_in_preferred_currency();
  char find_decimal_mark();

  const ShopSettings& shop_;
  std::int64_t file_size_;
  FeedText text_;
  Layout layout_;
  Plan plan_;
  Tables tables_;
  Selection selection_;
  std::unique_ptr<Reader> reader_;
  Mapper mapper_;
  std::optional<Survey> survey_;
};

}  // namespace pricefeed
