#pragma once

#include <map>
#include <string>
#include <vector>

#include "feed/mapping/mapper.hpp"
#include "feed/read/parser.hpp"

namespace pricefeed {

/// Whether that source is the field's name, or the name of the element that holds it.
bool is_named_by(std::string_view source, std::string_view field);

/// Whether the source at that position in the plan gave the record this very value.
bool gave_value(std::size_t source, std::string_view value, const Record& record);

/// Whether the settings or the preset say that this field raises no doubt.
bool is_ignored(std::string_view field, const Plan& plan, const MappingOptions& options);

/// What a Survey needs of one record. It owns its text, so it outlives the parser's.
class SurveySample {
 public:
  struct Value {
    std::string_view field;
    std::string_view text;
    bool is_read;
  };

  std::size_t size() const { return ends_.size(); }
  Value operator[](std::size_t at) const;

  std::string price;                       ///< As it was written.
  std::string second_price;                ///< Empty unless the record has several.
  std::vector<std::string> switch_values;  ///< One for each of the plan's switches.

 private:
  friend class SurveySampler;

  struct Ends {
    std::size_t field;
    std::size_t text;
    bool is_read;
  };

  std::string texts_;
  std::vector<Ends> ends_;
};

/// Picks from each record the values that the plan may not read. Each thread has its own.
class SurveySampler {
 public:
  SurveySampler(const Plan& plan, const MappingOptions& options);

  /// Samples the record that the parser and the mapper have just given.
  void take(Parser& parser, const Record& record, Mapper& mapper, const Mapped& mapped, SurveySample& sample);

 private:
  struct SeenField {
    std::string name;
    bool is_named = false;    ///< A source has its name.
    bool is_settled = false;  ///< The survey knows that it is read, or ignored.
  };

  SeenField& field_at(std::size_t position, std::string_view name);

  const Plan& plan_;
  const MappingOptions& options_;
  std::vector<std::size_t> paths_;  ///< The sources that may read a field under another name than theirs.
  std::map<std::string, SeenField, std::less<>> by_name_;
  std::vector<SeenField*> by_position_;  ///< As in the last record, which the next one is mostly like.
};

}  // namespace pricefeed
