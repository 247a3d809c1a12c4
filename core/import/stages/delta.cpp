#include "import/stages/delta.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/feed_names.hpp"

namespace pricefeed {

/// The source under which a record has the id that it was added with.
constexpr std::string_view id_source = "(pushed id)";

ShopSettings Delta::settings_for(ShopSettings shop) {
  shop.read = {};
  shop.read.is_pushed = true;
  shop.mapping.preset = shop.mapping.preset.empty() ? plain_preset : shop.mapping.preset;
  std::vector<FieldRule>& rules = shop.mapping.own.fields;
  std::erase_if(rules, [](const FieldRule& rule) { return rule.name == name_of(Field::id); });
  rules.push_back({std::string(name_of(Field::id)), {std::string(id_source)}});
  return shop;
}

void Delta::check(const Plan& plan) {
  if (plan.inheritance != nullptr) {
    throw Refusal(Code::settings_invalid,
                  "A pushed record is a whole offer, so the shop's mapping cannot have [inherit].");
  }
}

bool Delta::lacks_price_field(Parser& parser, const Plan& plan) {
  std::vector<std::string> fields;
  parser.for_each_field([&](std::string_view name, std::string_view) { fields.emplace_back(name); });
  const FeedNames names(fields, {}, Format::json, "");
  const std::vector<std::size_t> sources = plan.selection("").price_sources;
  return !sources.empty() &&
         std::ranges::none_of(sources, [&](std::size_t source) { return names.has(plan.sources[source]); });
}

void Delta::end_at(std::int64_t record, const Plan& plan) {
  fault = fmt::format(
      "Record {} lacks its price, which this push has as \"{}\". Send whole offers, all in one form.", record,
      printable(plan.sources[plan.selection("").price_sources.front()]));
  records_ = record - 1;
}

void Delta::add(std::string_view id, std::string_view object) {
  const std::string_view members = trim(object.substr(1));
  std::string line =
      fmt::format("{{\"{}\":{}{}{}", id_source, json_string(id), members == "}" ? "" : ",", members);
  std::ranges::replace(line, '\n', ' ');
  lines_.append(line += '\n');
  ++records_;
}

}  // namespace pricefeed
