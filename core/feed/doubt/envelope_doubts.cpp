#include <algorithm>

#include <re2/re2.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/doubt/doubts.hpp"
#include "feed/mapping/recognition.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "feed/read/paging.hpp"
#include "feed/read/source_field.hpp"

namespace pricefeed {
namespace {

/// Whether a value outside the records says that there are more of them than the feed has.
bool promises_more(const std::string& path, std::string_view text, std::int64_t records) {
  const std::string key = name_key(path.substr(path.find_last_of("/:") + 1));
  const auto is_one_of = [&](std::string_view names) {
    return std::ranges::count(split(names, " "), key) > 0;
  };
  const std::int64_t number = parse_integer(text.substr(text.find('/') + 1)).value_or(0);  // The 5 of `1/5`.
  if (is_page_count(path) || is_one_of("page currentpage pagenumber seite pagina")) {
    return number > 1;
  }
  if (is_record_count(path)) {
    return number > records;
  }
  if (is_one_of("offset skip remaining")) {
    return number > 0;
  }
  if (is_one_of("last islast islastpage")) {
    return text == "false";
  }
  const bool is_next = is_about_next_page(path) ||
                       is_one_of(
                           "nextcursor nexttoken cursor continuation continuationtoken scrollid truncated "
                           "hasmore hasmorepages hasnext hasnextpage more");
  return is_next && !text.empty() && truth_of(text) != "false";
}

/// Whether the feed has as many records as it says that a page can hold, and gives no total.
bool is_full_page(const std::string& path, std::string_view text, const Envelope& envelope) {
  return is_page_size(path) && parse_integer(text) == envelope.records &&
         std::ranges::none_of(envelope.values(), [&](const auto& value) {
           const std::string other = name_key(value.first.substr(value.first.rfind('/') + 1));
           return other.starts_with("total") || other == "pages" || other == "lastpage";
         });
}

void add_doubt_about_pages(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  const std::int64_t records = feed.envelope.records;
  std::vector<std::string> signs;
  std::vector<std::string> names;
  for (const auto& [path, value] : feed.envelope.values()) {
    if (value.count == 1 &&
        (promises_more(path, value.text, records) || is_full_page(path, value.text, feed.envelope)) &&
        !feed.survey.ignores(path)) {
      names.push_back(in_quotes(path));
      // The address of the next page may have the shop's key in it.
      signs.push_back(fmt::format("{} is {}", names.back(), parse_integer(value.text) ? value.text : "set"));
    }
  }
  if (signs.empty() && std::ranges::count(feed.plan.dialect->page_sizes, records) > 0 &&
      !feed.survey.ignores("page size")) {
    names.push_back(in_quotes("page size"));
    signs.push_back(fmt::format("that is a page size of {}", feed.plan.preset));
  }
  if (!signs.empty()) {
    doubts.push_back(make_doubt(
        "pages", "",
        fmt::format("The feed may be one page of several: it has {}, and {}.", counted(records, "record"),
                    listed(signs, 4)),
        fmt::format("If it is, set page_parameter under [download] to the name that numbers the "
                    "pages, such as \"page\". If it is whole, set ignore = [{}] under [feed].",
                    fmt::join(names, ", ")),
        {remedy_by(R"(It has pages, numbered by "page")", "download.page_parameter", in_quotes("page")),
         remedy_by("It is whole", "feed.ignore", fmt::format("[{}]", fmt::join(names, ", ")))}));
  }
}

/// A value such as `discount_percent` that stands outside the records, and so may hold for them all.
void add_doubts_about_discounts(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  for (const auto& [path, value] : feed.envelope.values()) {
    const FieldName name(path.substr(path.find_first_of('/') + 1));
    const std::string_view number = trim(std::string_view(value.text).substr(0, value.text.find('%')));
    // "Current" suggests a sale price, but not in `current_page`.
    const bool is_current = std::ranges::count(name.words(), "current") > 0;
    if (value.count == 1 && name.suggests(Hint::sale) && !is_current && !name.suggests(Hint::no_money) &&
        !mentions_other_costs(path) && amount_near(number, {}).value_or(Money{}).e4 > 0 &&
        !feed.survey.ignores(path) && !feed.has_own_rule(Field::price)) {
      doubts.push_back(doubt_about_field("price", path,
                                         fmt::format("Outside its records the feed says that {} is {}. That "
                                                     "may be a discount which the prices do not show yet.",
                                                     in_quotes(path), printable(value.text, 20)),
                                         "If it is, ask the shop for the reduced prices.", {}));
      doubts.back().field.clear();  // It is no field of the records, so it is never a new one.
    }
  }
}

/// Whether a group has a code and an amount of money, under whatever names.
bool looks_like_offers(const Envelope& envelope, const std::string& group,
                       const std::vector<std::string>& fields) {
  static const RE2 money(R"(\d+[.,]\d\d)");
  const auto has_money = [&](const std::string& field) {
    const auto value = envelope.values().find(group + "/" + field);
    return value != envelope.values().end() && RE2::FullMatch(value->second.text, money) && field != "rate" &&
           field != "version" && !FieldName(field).suggests(Hint::no_money) &&
           !FieldName(field).suggests(Hint::other_price);
  };
  return std::ranges::any_of(fields, has_money) && std::ranges::any_of(fields, [](const std::string& field) {
           return FieldName(field).suggests(Hint::code);
         });
}

Remedy reading_only(const std::string& list) {
  return remedy_by("Read only " + in_quotes(list), "feed.record", in_quotes(list));
}

void add_doubts_about_other_lists(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  const FindEssentials find_essentials = essentials_finder(feed.options);
  std::string found = "/";
  for (const auto& [path, count] : feed.envelope.groups()) {
    const std::vector<std::string> fields = feed.envelope.fields_of(path);
    // A list of shipping methods has ids and prices too.
    if (fields.size() < 2 || path.starts_with(found) ||
        !(find_essentials(fields, Format::json).complete() ||
          looks_like_offers(feed.envelope, path, fields)) ||
        FieldName(path.substr(path.find('/') + 1)).suggests(Hint::other_price)) {
      continue;
    }
    found = path + "/";
    doubts.push_back(make_doubt(
        "list", path,
        fmt::format("The feed also has {} with an id and a price at {}. Only the {} at {} are read.",
                    counted(count, "record"), in_quotes(path), grouped(feed.envelope.records),
                    in_quotes(feed.layout.record_path.back())),
        fmt::format("Set record = {} or record = {} under [feed]. To publish both, have the shop put them in "
                    "one list.",
                    in_quotes(feed.layout.record_path.back()), in_quotes(path)),
        {reading_only(feed.layout.record_path.back()), reading_only(path)}));
  }
}

/// JSON's lists side by side are read as one, but `deleted_products` may not be meant so.
void add_doubts_about_merged_lists(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  const std::vector<std::string>& lists = feed.layout.lists;
  const auto is_suspect = [](const std::string& list) {
    return std::ranges::any_of(FieldName(list).words(), [](const std::string& word) {
      return says_not_for_sale(word) || word == "related" || word == "recommended" || word == "old" ||
             word == "sold";
    });
  };
  const auto usual = std::ranges::find_if_not(lists, is_suspect);
  for (const std::string& list : lists) {
    if (usual != lists.end() && is_suspect(list)) {
      doubts.push_back(make_doubt(
          "list", list,
          fmt::format(
              "The records in {} are read with those in {}, but by that name they may not be for sale.",
              in_quotes(list), in_quotes(*usual)),
          fmt::format(
              "To leave them out, set record = {} under [feed]. To read all lists, set record = {} there.",
              in_quotes(*usual), in_quotes(feed.layout.record_path.front())),
          {reading_only(*usual),
           remedy_by("Read all lists", "feed.record", in_quotes(feed.layout.record_path.front()))}));
    }
  }
}

}  // namespace

void add_envelope_doubts(const ReadFeed& feed, std::vector<Doubt>& doubts) {
  if (!feed.is_paged) {
    add_doubt_about_pages(feed, doubts);
  }
  add_doubts_about_discounts(feed, doubts);
  if (feed.read.record.empty()) {
    add_doubts_about_other_lists(feed, doubts);
    add_doubts_about_merged_lists(feed, doubts);
  }
}

}  // namespace pricefeed
