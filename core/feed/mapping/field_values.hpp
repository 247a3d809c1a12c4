#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feed/mapping/dates.hpp"
#include "feed/mapping/field.hpp"
#include "feed/mapping/mapped.hpp"
#include "feed/mapping/tables.hpp"
#include "feed/read/record.hpp"

namespace pricefeed {

/// Runs a plan on one record at a time, and holds the text that it gives each field.
class FieldValues {
 public:
  using Values = std::span<const std::string_view>;

  /// Decides an ambiguous number, given its text and line. It may throw; 0 is no answer.
  using DecimalMark = std::function<char(std::string_view, std::int64_t)>;

  /// Gives the orders that all dates in a field allow, given its position in the plan.
  using ColumnOrders = std::function<DateOrders(std::size_t)>;

  /// Without `decimal_mark`, only what the feed itself says is given: no constant, default, multiplied
  /// number, converted date or conditional rule.
  FieldValues(const Plan& plan, const Tables& tables, cctz::time_zone zone, DecimalMark decimal_mark,
              ColumnOrders date_orders = nullptr);

  /// Runs the plan on a record. Returns false when a filter turns the record away.
  bool load(const Record& record);

  /// Several where a column or element repeats; none of them empty.
  Values all(std::size_t field) const { return slots_[field].values; }
  Values all(Field field) const { return all(index_of(field)); }
  std::string_view first(Field field) const { return all(field).empty() ? "" : all(field).front(); }

  /// Whether it had a value that did not fit its type.
  bool is_spoilt(Field field) const { return slots_[index_of(field)].spoilt; }
  /// Whether its value is a number by the format's own word, and not text that looks like one.
  bool is_number(Field field) const { return slots_[index_of(field)].has_number; }
  /// Reads one of the field's values as a date.
  std::optional<Time> time_in(std::string_view text, Field field, DayEdge edge) const;
  /// The first value of the source at that position in the plan.
  std::string_view first_of_source(std::size_t source);

  const std::vector<Fault>& faults() const { return faults_; }

  /// The field as a JSON value; empty when it has none.
  std::string json(std::size_t field) const;

  struct Trace {
    std::string field;
    std::string value;
    std::string source;
    std::string rule;
    std::string origin;
  };

  /// How each field that has a value, or lost one, came by it.
  std::vector<Trace> traces() const;

  /// The innermost condition that turned the record away; null when it was taken.
  const Condition* unmet_filter() const { return unmet_filter_; }

 private:
  struct Slot {
    const BoundRule* rule = nullptr;
    std::size_t source = 0;  ///< Of the rule's, the last that it looked at.
    const Factor* factor = nullptr;
    const ConditionalRule* overruled_by = nullptr;
    const FieldRule* conversion = nullptr;
    std::vector<std::string_view> values;
    bool is_list = false;
    bool is_literal = false;  ///< In JSON it takes no quotes.
    bool has_number = false;  ///< It was made from a value that the format calls a number.
    bool spoilt = false;

    void clear() {
      values.clear();
      rule = nullptr;
      factor = nullptr;
      overruled_by = nullptr;
      conversion = nullptr;
      is_list = is_literal = has_number = spoilt = false;
    }
  };

  bool may_give_value(const BoundRule& bound) const;
  Values source_values(std::size_t source);
  bool is_literal(std::string_view value) const;
  void take_sources(const BoundRule& bound, Slot& slot);
  void take_from_product(const BoundRule& bound, Slot& slot);
  bool holds_for_variants(std::size_t field, std::string_view value) const;
  void take_value(std::string_view value, const FieldRule& rule, Slot& slot);
  void apply(const BoundRule& bound, Slot& slot);
  void apply_conversion(const BoundRule& bound, Slot& slot);
  void convert_all(const BoundRule& bound, Slot& slot);
  void apply_actions(const FieldRule& rule, bool before, Slot& slot);
  void convert(const BoundRule& bound, std::string_view text, Slot& slot);
  void add_typed(const BoundRule& bound, std::string_view translated, std::string_view text, Slot& slot);
  void spoil(Code code, const FieldRule& rule, std::string_view text, Slot& slot);
  std::optional<std::string> multiply(std::string_view text, const BoundRule& bound, const Factor& factor);
  std::optional<Money> number_in(std::string_view text);
  bool holds(const Condition& condition);
  const Condition* find_unmet(const Condition& condition);
  bool passes(const Condition& condition, std::string_view value);
  const std::string& folded_value(std::string_view value);
  std::string_view keep(std::string text) { return composed_.emplace_back(std::move(text)); }
  std::function<DateOrders()> orders_of(std::size_t field) const;

  const Plan& plan_;
  const Tables& tables_;
  cctz::time_zone zone_;
  DecimalMark decimal_mark_;
  ColumnOrders date_orders_;
  const Record* record_ = nullptr;
  const Condition* unmet_filter_ = nullptr;
  std::vector<Slot> slots_;
  std::vector<Fault> faults_;
  /// The first `folded_count_` are values of this record.
  std::vector<std::pair<std::string_view, std::string>> folded_;
  std::size_t folded_count_ = 0;
  std::deque<std::string> composed_;
  std::vector<std::string_view> inherited_;  ///< What `source_values` gave last, if a table had a part in it.
  bool is_inherited_literal_ = false;
};

}  // namespace pricefeed
